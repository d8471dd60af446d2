//! Tells the model of plan mode in a message. A change to the prompt would lose the provider's cache.

use harness_llm::Message;

use crate::agent::Agent;
use crate::agent::bus::{Next, RequestResult};
use crate::conversation::tell;
use crate::features::prompt::{EDITING, PLAN};
use crate::os::error::Error;
use crate::session::event::Event;
use crate::session::records::Source;

const ENDED: &str =
    "Plan mode has ended, whatever was said before. You may change files and run commands.";

pub fn toggle(agent: &mut Agent, word: &str) -> Result<(), Error> {
    if !word.is_empty() {
        return Err(Error::Usage("type /plan alone, and your request on the next line".into()));
    }
    let is_plan = !agent.config().is_plan;
    agent.set_plan(is_plan);
    tell::line(if is_plan {
        "plan mode is on: the agent can only look"
    } else {
        "plan mode is off"
    });
    Ok(())
}

/// Before each request, since a summary may have taken the last such message away.
pub fn announce(agent: &mut Agent, next: Next<RequestResult>) -> RequestResult {
    let is_plan = agent.config().is_plan;
    if is_plan != believes_in_plan(agent) {
        let text = if is_plan { PLAN.into() } else { format!("{ENDED} {EDITING}") };
        agent.record(Event::message(Source::Harness, &text))?;
    }
    next(agent)
}

fn believes_in_plan(agent: &Agent) -> bool {
    for message in agent.session().cache().messages.iter().rev() {
        match message {
            Message::User(text) if text == PLAN => return true,
            Message::User(text) if text.starts_with(ENDED) => return false,
            _ => {}
        }
    }
    agent.config().starts_in_plan
}
