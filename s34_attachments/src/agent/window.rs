//! How full the model's window is.

use harness_llm::Message;
use serde_json::json;

use crate::agent::Agent;
use crate::session::event::Event;
use crate::session::projection;
use crate::session::usage::BYTES_PER_TOKEN;
use crate::tool::image;

/// About how many bytes of JSON surround a message or a call.
const FRAME_BYTES: usize = 70;
const MIN_SHARE_BYTES: usize = 500;

/// The size of a request with these messages: the prompt, the tools and the reasoning included.
pub fn measure(agent: &Agent, messages: &[Message]) -> usize {
    weigh(agent.header().request(messages).body().len(), messages)
}

/// Corrects the `bytes` of a body that holds `messages`. An image counts by its tokens, not by its base64.
pub fn weigh(mut bytes: usize, messages: &[Message]) -> usize {
    for message in messages {
        if let Message::Image(image) = message {
            bytes = bytes.saturating_sub(image.data.len()) + image::tokens(image) * BYTES_PER_TOKEN;
        }
    }
    bytes
}

/// An eighth of what the prompt and the tools leave. A summary gets that, and so do the steps after it.
pub fn share(agent: &Agent) -> usize {
    let left = agent.config().window_bytes().saturating_sub(measure(agent, &[]));
    (left / 8).max(MIN_SHARE_BYTES)
}

/// How much of the window the next request would fill.
pub fn percent_used(agent: &Agent) -> usize {
    let bytes = match from_last_request(agent.events(), &agent.session().cache().messages) {
        Some(bytes) => bytes,
        None => measure(agent, &projection::derive_messages(agent.events())),
    };
    bytes.saturating_mul(100) / agent.config().window_bytes()
}

/// The last request, by the server's count if that is larger, and all that came after it.
fn from_last_request(events: &[Event], messages: &[Message]) -> Option<usize> {
    let mut added = 0;
    let mut counted = 0;
    // A summary's request has no assistant message after it, and says nothing of the history's size.
    let mut answered = false;
    for event in events.iter().rev() {
        match event {
            Event::CompactionSummary(_)
            | Event::RequestRefused {}
            | Event::ContextClear { .. }
            | Event::ContextBack { .. }
            | Event::ImagesWithdrawn { .. } => break,
            Event::AssistantMessage(_) => answered = true,
            Event::RequestUsage(usage) if answered => {
                counted = (usage.input as usize).saturating_mul(BYTES_PER_TOKEN);
            }
            Event::RequestStart { bytes } if answered => {
                let sent =
                    messages.iter().rposition(|message| matches!(message, Message::Assistant(_)));
                let bytes = weigh(*bytes, &messages[..sent.unwrap_or(0)]);
                return Some(counted.max(bytes).saturating_add(added));
            }
            _ => {}
        }
        added += weight(event);
    }
    None
}

/// About how many bytes an event adds to a request. Most reasoning goes back, so it counts.
pub fn weight(event: &Event) -> usize {
    let (json, frames) = match event {
        Event::UserMessage { text, .. } | Event::ToolResult { text, .. } => (json!(text), 1),
        Event::AssistantMessage(said) => (json!(said), 1 + said.calls.len()),
        Event::UserImage(image) => return image::tokens(image) * BYTES_PER_TOKEN,
        _ => return 0,
    };
    json.to_string().len() + frames * FRAME_BYTES
}
