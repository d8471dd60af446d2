//! `!COMMAND`: the person runs a command, and its output goes with their next message.

use std::time::Duration;

use serde_json::json;

use crate::agent::Agent;
use crate::conversation::tell;
use crate::features::bash;
use crate::features::context::saving;
use crate::features::permission::Permissions;
use crate::os::error::Error;
use crate::secrets::Secrets;
use crate::session::event::Event;
use crate::session::records::Source;
use crate::tool::schema::Arguments;

/// It runs in the agent's shell, sandbox and all.
pub fn run(agent: &mut Agent, command: &str) -> Result<(), Error> {
    if command.is_empty() {
        return Err(Error::Usage("type the command after it, as in !git status".into()));
    }
    if let Err(why) = check(agent, command) {
        return Err(Error::Usage(format!("the command was not run: {why}")));
    }
    let script = agent.workspace().script(command, Duration::from_secs(bash::DEFAULT_TIMEOUT_S));
    let secrets = Secrets::gather(agent.workspace());
    let output = secrets.redact_result(bash::report(agent, script)).map_err(Error::Usage)?;
    let shown = saving::shorten(agent.workspace(), &output.text, output.dropped);
    tell::line(&shown);
    if !agent.cancel().is_cancelled() {
        let text = format!("The user ran `{}`:\n{shown}", secrets.redact(command.into()));
        agent.inbox().note(Event::message(Source::Attachment, &text));
    }
    Ok(())
}

fn check(agent: &Agent, command: &str) -> Result<(), String> {
    let tool = agent.tool("bash").ok_or("this agent has no `bash`")?;
    let arguments = Arguments(json!({ "command": command }));
    agent.service::<Permissions>()?.check_own_call(agent, &tool, &arguments)
}
