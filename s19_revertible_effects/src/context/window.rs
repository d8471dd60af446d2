//! How full the model's window is.

use crate::agent::Agent;
use crate::session::event::Event;
use crate::session::projection;
use crate::session::usage::BYTES_PER_TOKEN;

/// About how many bytes of JSON surround a message or a call.
const FRAME_BYTES: usize = 70;

pub fn size_in_bytes(agent: &Agent) -> usize {
    agent.config().context_window * BYTES_PER_TOKEN
}

/// How much of it the next request would fill.
pub fn percent_used(agent: &Agent) -> usize {
    let tokens = match tokens_from_last_request(agent.events()) {
        Some(tokens) => tokens,
        None => {
            let messages = projection::derive_messages(agent.events());
            agent.header().request(&messages).body().len() / BYTES_PER_TOKEN
        }
    };
    tokens.saturating_mul(100) / agent.config().context_window
}

/// The server's count for the last request, if it gave one, and an estimate for what came after.
fn tokens_from_last_request(events: &[Event]) -> Option<usize> {
    let mut added = 0;
    // A summary's request has no assistant message after it, and says nothing of the history's size.
    let mut answered = false;
    for event in events.iter().rev() {
        match event {
            Event::CompactionSummary(_) | Event::RequestRefused {} => break,
            Event::AssistantMessage(_) => answered = true,
            Event::RequestUsage(usage) if answered && usage.input > 0 => {
                return Some((usage.input as usize).saturating_add(added / BYTES_PER_TOKEN));
            }
            Event::RequestStart { bytes } if answered => {
                return Some(bytes.saturating_add(added) / BYTES_PER_TOKEN);
            }
            _ => {}
        }
        added += weight(event);
    }
    None
}

/// About how many bytes an event adds to a request.
pub fn weight(event: &Event) -> usize {
    match event {
        Event::UserMessage { text, .. } | Event::ToolResult { text, .. } => {
            FRAME_BYTES + text.len()
        }
        Event::AssistantMessage(said) => {
            let calls: usize =
                said.calls.iter().map(|call| FRAME_BYTES + call.arguments.len()).sum();
            FRAME_BYTES + said.text.len() + calls
        }
        _ => 0,
    }
}
