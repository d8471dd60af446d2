//! Tells whether a request failed for its length, even if the server says so in words of its own.

use crate::agent::{Agent, window};
use crate::os::error::Error;
use crate::session::event::Event;
use crate::session::projection;

/// No window is smaller than this, so a history under it cannot be the cause.
const MIN_HISTORY_BYTES: usize = 16 * 1024;

pub fn is_likely(agent: &Agent, error: &Error) -> bool {
    let is_unexplained = matches!(error, Error::Model(error) if error.is_unexplained());
    error.is_overflow() || (is_unexplained && has_only_grown(agent.events()) && is_long(agent))
}

/// Whether the server has answered a shorter form of this very request.
fn has_only_grown(events: &[Event]) -> bool {
    for event in events.iter().rev() {
        match event {
            Event::AssistantMessage(_) => return true,
            Event::RequestHeader(_) | Event::CompactionStart { .. } => break,
            _ => {}
        }
    }
    false
}

fn is_long(agent: &Agent) -> bool {
    let messages = projection::derive_messages(agent.events());
    window::measure(agent, &messages) > window::measure(agent, &[]) + MIN_HISTORY_BYTES
}
