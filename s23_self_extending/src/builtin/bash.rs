//! The `bash` tool.

use std::time::Duration;

use crate::output::{Capture, ToolResult};
use crate::process::Exit;
use crate::schema::{Arguments, Schema};
use crate::scope::Scope;
use crate::shell::Script;
use crate::tool::{Access, Tool};
use crate::workspace::Workspace;

pub const DEFAULT_TIMEOUT_S: u64 = 120;
const MAX_TIMEOUT_S: u64 = 86_400;

const DESCRIPTION: &str = "Runs a command in a fresh bash shell in the workspace, without input. \
    Returns its output and exit code. Anything left in the background is killed when it ends.";

pub fn install(scope: &mut Scope) -> Result<(), String> {
    let parameters = Schema::object()
        .required("command", Schema::text("The command"))
        .optional("timeout_s", Schema::integer("Seconds; default 120", 1, MAX_TIMEOUT_S));
    scope.tool(Tool::new("bash", DESCRIPTION, parameters, Access::Runs, run).previewed_by(preview))
}

pub fn preview(_: &Workspace, arguments: &Arguments) -> Result<String, String> {
    Ok(arguments.text("command").into())
}

fn run(workspace: &mut Workspace, arguments: &Arguments) -> ToolResult {
    let timeout_s = arguments.integer("timeout_s").unwrap_or(DEFAULT_TIMEOUT_S);
    report(workspace, workspace.script(arguments.text("command"), Duration::from_secs(timeout_s)))
}

/// Runs `script`, and tells the model what it printed and how it ended.
pub fn report(workspace: &Workspace, script: Script) -> ToolResult {
    let mut capture = Capture::default();
    let exit = workspace.run(script, &mut capture)?;
    let mut output = capture.output();
    if !output.text.is_empty() && !output.text.ends_with('\n') {
        output.text.push('\n');
    }
    output.text += &format!("[{exit}]");
    if exit == Exit::TimedOut {
        output.text += " Do less at once, or use bash with a longer timeout_s.";
    }
    Ok(output)
}
