//! Finds what a log leaves unfinished. Nothing is run again.

use std::collections::VecDeque;

use crate::session::event::Event;

const OUTCOME_UNKNOWN: &str =
    "The harness stopped during this call, so its outcome is unknown. Check before you repeat it.";
const NEVER_STARTED: &str = "The harness stopped, and this call never started.";

/// The events that would finish what a crash left open, and make the log whole.
pub fn repairs(events: &[Event]) -> Vec<Event> {
    let mut unanswered = VecDeque::new();
    let mut in_call = false;
    for event in events {
        match event {
            Event::AssistantMessage(said) => unanswered = said.calls.iter().collect(),
            Event::ToolCall(_) => in_call = true,
            Event::ToolResult { .. } => {
                // Calls are answered in order.
                unanswered.pop_front();
                in_call = false;
            }
            _ => {}
        }
    }
    let mut repairs = Vec::new();
    for call in unanswered {
        let text = if in_call { OUTCOME_UNKNOWN } else { NEVER_STARTED };
        in_call = false;
        repairs.push(Event::ToolResult {
            call_id: call.id.clone(),
            text: text.into(),
            is_error: true,
            diff: String::new(),
            duration_ms: None,
            seen: None,
        });
    }
    repairs
}
