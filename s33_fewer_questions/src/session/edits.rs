//! How `context/clear` and `context/back` change what the model sees. Old requests are rebuilt by
//! these rules, so neither their words nor their numbers can ever change.

use std::collections::BTreeSet;

use harness_llm::Message;

use crate::os::fingerprint;
use crate::session::event::Event;

/// Where the model finds saved results. The files themselves lie beside the log.
pub const RESULTS: &str = ".harness/results";
/// A shorter result is hardly longer than its reference would be.
const MIN_CLEARED_BYTES: usize = 400;

/// A text is named after its content, so the log alone says what the reference is.
pub fn path_for(text: &str) -> String {
    format!("{RESULTS}/{:016x}.txt", fingerprint::of(text.as_bytes()))
}

/// The texts of the long results, but for those among the latest `keep` results.
pub fn clearable(messages: &mut [Message], keep: usize) -> Vec<&mut String> {
    let mut results = Vec::new();
    for message in messages {
        if let Message::ToolResult { text, .. } = message {
            results.push(text);
        }
    }
    results.truncate(results.len().saturating_sub(keep));
    results.retain(|text| text.len() >= MIN_CLEARED_BYTES);
    results
}

/// The calls stay, so the model still knows what it did, and each call still has its result.
pub fn clear(messages: &mut [Message], keep: usize) {
    for text in clearable(messages, keep) {
        *text = format!("[Cleared to save room. It is in {}]", path_for(text));
    }
    messages.iter_mut().for_each(Message::drop_signed_reasoning);
}

/// The positions of the events that `/back` has taken out.
pub fn taken_back(events: &[Event]) -> BTreeSet<usize> {
    let mut positions = BTreeSet::new();
    for (position, event) in events.iter().enumerate() {
        if let Event::ContextBack { first, last } = event {
            positions.extend(first.saturating_sub(1)..position.min(*last));
        }
    }
    positions
}
