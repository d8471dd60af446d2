//! The `bash` tool.

use std::time::Duration;

use crate::agent::Agent;
use crate::agent::bus::Activity;
use crate::os::capture::Capture;
use crate::os::error::Error;
use crate::os::process::Exit;
use crate::plugin::Plugin;
use crate::plugin::feature::{Feature, Start};
use crate::plugin::scope::Scope;
use crate::tool::Tool;
use crate::tool::output::{Output, ToolResult};
use crate::tool::schema::{Arguments, Schema};
use crate::workspace::Workspace;
use crate::workspace::boundary::Access;
use crate::workspace::script::Script;

pub const FEATURE: Feature = Feature::new().with_plugins(plugins);

fn plugins(_: &Start) -> Result<Vec<Plugin>, Error> {
    Ok(vec![Plugin::new("bash", install).needing("shell")])
}

pub const DEFAULT_TIMEOUT_S: u64 = 120;
const MAX_TIMEOUT_S: u64 = 86_400;

const DESCRIPTION: &str = "Runs a command in a fresh bash shell in the workspace, without input. \
    Returns its output and exit code. Anything left in the background is killed when it ends.";

pub fn install(scope: &mut Scope) -> Result<(), String> {
    let schema = Schema::object()
        .required("command", Schema::text("The command"))
        .optional("timeout_s", Schema::integer("Seconds; default 120", 1, MAX_TIMEOUT_S));
    let tool = Tool::with_agent("bash", DESCRIPTION, schema, Access::Runs, run);
    scope.add_tool(tool.previewed_by(preview))
}

pub fn preview(_: &Workspace, arguments: &Arguments) -> Result<String, String> {
    Ok(arguments.text("command").into())
}

fn run(agent: &mut Agent, arguments: &Arguments) -> ToolResult {
    let command = arguments.text("command");
    let timeout_s = arguments.integer("timeout_s").unwrap_or(DEFAULT_TIMEOUT_S);
    report(agent, agent.workspace().script(command, Duration::from_secs(timeout_s)))
}

/// Runs `script`, and tells the model what it printed and how it ended.
pub fn report(agent: &Agent, script: Script) -> ToolResult {
    let mut capture = Capture::large();
    let on_lines = |lines: &str| agent.emit(&Activity::Printed(lines));
    let exit = agent.workspace().run(script, &mut capture.watched_by(&on_lines))?;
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
