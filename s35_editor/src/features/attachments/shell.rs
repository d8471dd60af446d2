//! `!COMMAND`: the person runs a command, and its output goes with their next message.

use std::time::Duration;

use crate::agent::Agent;
use crate::conversation::tell;
use crate::features::bash;
use crate::features::context::saving;
use crate::os::error::Error;
use crate::secrets::Secrets;
use crate::session::event::Event;
use crate::session::records::Source;

/// Nobody is asked, since the person typed it. It still runs in the agent's shell, sandbox and all.
pub fn run(agent: &mut Agent, command: &str) -> Result<(), Error> {
    if command.is_empty() {
        return Err(Error::Usage("type the command after it, as in !git status".into()));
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
