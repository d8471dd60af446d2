//! After a summary, says again what it may have lost. This goes at the end of the history,
//! where it costs no cache miss.

use crate::agent::bus::{Next, RequestResult};
use crate::agent::{Agent, window};
use crate::os::error::Error;
use crate::os::text;
use crate::session::event::Event;
use crate::session::records::Source;

/// Gives what to say, if there is anything.
type Reminder = fn(&[Event]) -> Option<String>;

pub fn middleware(
    source: Source,
    reminder: Reminder,
) -> impl Fn(&mut Agent, Next<RequestResult>) -> RequestResult {
    move |agent, next| {
        give(agent, source.clone(), reminder)?;
        next(agent)
    }
}

pub fn give(agent: &mut Agent, source: Source, reminder: Reminder) -> Result<(), Error> {
    if is_due(agent.events(), &source)
        && let Some(text) = reminder(agent.events())
    {
        let text = text::truncate(&text, window::share(agent), 0);
        agent.record(Event::message(source, &text))?;
    }
    Ok(())
}

/// Whether a summary has just been made, and `source` has not spoken since.
fn is_due(events: &[Event], source: &Source) -> bool {
    for event in events.iter().rev() {
        match event {
            Event::CompactionSummary(_) => return true,
            Event::AssistantMessage(_) => break,
            Event::UserMessage { source: speaker, .. } if speaker == source => break,
            _ => {}
        }
    }
    false
}
