//! The `bash` tool.

use std::time::Duration;

use crate::agent::Agent;
use crate::agent::bus::Activity;
use crate::os::capture::Capture;
use crate::os::error::Error;
use crate::os::process::Exit;
use crate::os::text;
use crate::plugin::Plugin;
use crate::plugin::feature::{Feature, Start};
use crate::plugin::scope::Scope;
use crate::tool::Tool;
use crate::tool::output::{Output, ToolResult};
use crate::tool::schema::{Arguments, Schema};
use crate::workspace::Workspace;
use crate::workspace::boundary::Access;
use crate::workspace::script::Script;
use crate::workspace::seams::Isolation;

pub const FEATURE: Feature = Feature::new().with_plugins(plugins);

fn plugins(_: &Start) -> Result<Vec<Plugin>, Error> {
    Ok(vec![Plugin::new("bash", install).needing("shell")])
}

pub const DEFAULT_TIMEOUT_S: u64 = 120;
const MAX_TIMEOUT_S: u64 = 86_400;

const DESCRIPTION: &str = "Runs a command in a fresh bash shell in the workspace, without input. \
    Returns its output and exit code. Anything left in the background is killed when it ends.";

pub fn install(scope: &mut Scope) -> Result<(), String> {
    let mut schema = Schema::object()
        .required("command", Schema::text("The command"))
        .optional("timeout_s", Schema::integer("Seconds; default 120", 1, MAX_TIMEOUT_S));
    if scope.workspace().isolation() == Some(Isolation::Sandbox) {
        let why = "Only if the sandbox has blocked this command: why it must run outside. The user is asked.";
        schema = schema.optional("outside_sandbox", Schema::text(why));
    }
    let tool = Tool::with_agent("bash", DESCRIPTION, schema, Access::Runs, run);
    scope.add_tool(tool.previewed_by(preview))
}

pub fn preview(workspace: &Workspace, arguments: &Arguments) -> Result<String, String> {
    let command = arguments.text("command");
    match reason_to_leave(workspace, arguments) {
        Some(reason) => Ok(format!("OUTSIDE the sandbox: {command}\nThe model's reason: {reason}")),
        None => Ok(command.into()),
    }
}

/// The policy and the tool both go by this, so no command leaves the sandbox without its question.
pub fn reason_to_leave(workspace: &Workspace, arguments: &Arguments) -> Option<String> {
    let words: Vec<&str> = arguments.text("outside_sandbox").split_whitespace().collect();
    let is_in_sandbox = workspace.isolation() == Some(Isolation::Sandbox);
    (is_in_sandbox && !words.is_empty()).then(|| text::clip(&words.join(" "), 300))
}

fn run(agent: &mut Agent, arguments: &Arguments) -> ToolResult {
    let command = arguments.text("command");
    let timeout_s = arguments.integer("timeout_s").unwrap_or(DEFAULT_TIMEOUT_S);
    let mut script = agent.workspace().script(command, Duration::from_secs(timeout_s));
    script.leaves_sandbox = reason_to_leave(agent.workspace(), arguments).is_some();
    report(agent, script)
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
