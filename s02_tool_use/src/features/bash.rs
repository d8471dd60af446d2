//! The `bash` tool.

use std::time::Duration;

use harness_llm::ToolSpec;
use serde_json::{Map, Value, json};

use crate::os::capture::Capture;
use crate::os::process::Exit;
use crate::tool::output::{Output, ToolResult};
use crate::workspace::Workspace;
use crate::workspace::script::Script;

pub const DEFAULT_TIMEOUT_S: u64 = 120;
const MAX_TIMEOUT_S: u64 = 86_400;

const DESCRIPTION: &str = "Runs a command in a fresh bash shell in the workspace, without input. \
    Returns its output and exit code. Anything left in the background is killed when it ends.";

/// All that the model knows of the tool.
pub fn spec() -> ToolSpec {
    let parameters = json!({
        "type": "object",
        "properties": {
            "command": { "type": "string" },
            "timeout_s": { "type": "integer", "description": "Seconds; default 120" },
        },
        "required": ["command"],
    });
    ToolSpec { name: "bash".into(), description: DESCRIPTION.into(), parameters }
}

pub fn run(workspace: &Workspace, arguments: &Map<String, Value>) -> ToolResult {
    let Some(Value::String(command)) = arguments.get("command") else {
        return Err("`command` is required, and must be a string".into());
    };
    let timeout_s = match arguments.get("timeout_s") {
        None | Some(Value::Null) => DEFAULT_TIMEOUT_S,
        Some(value) => value.as_u64().unwrap_or(0),
    };
    if !(1..=MAX_TIMEOUT_S).contains(&timeout_s) {
        return Err(format!("`timeout_s` must be an integer from 1 to {MAX_TIMEOUT_S}"));
    }
    report(workspace, workspace.script(command, Duration::from_secs(timeout_s)))
}

/// Runs `script`, and tells the model what it printed and how it ended.
pub fn report(workspace: &Workspace, script: Script) -> ToolResult {
    let mut capture = Capture::default();
    let exit = workspace.run(script, &mut capture)?;
    let mut output = Output::from(capture.text());
    output.dropped = capture.dropped();
    if !output.text.is_empty() && !output.text.ends_with('\n') {
        output.text.push('\n');
    }
    output.text += &format!("[{exit}]");
    if exit == Exit::TimedOut {
        output.text += " Do less at once, or use bash with a longer timeout_s.";
    }
    Ok(output)
}
