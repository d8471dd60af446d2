//! Finishes what a crash left open, by adding events. Nothing is run again.

use std::mem;

use harness_llm::ToolCall;

use crate::event::Event;

/// The events that would make the log whole.
pub fn repairs(events: &[Event]) -> Vec<Event> {
    let mut open: &[ToolCall] = &[];
    let mut started = false;
    for event in events {
        match event {
            Event::AssistantMessage(said) => open = &said.calls,
            Event::ToolCall(_) => started = true,
            // Calls are answered in order.
            Event::ToolResult { .. } => {
                (open, started) = (open.get(1..).unwrap_or_default(), false)
            }
            _ => {}
        }
    }
    let mut repairs = Vec::new();
    for call in open {
        let text = if mem::take(&mut started) {
            "The harness stopped during this call, so its outcome is unknown. Check before you repeat it."
        } else {
            "The harness stopped, and this call never started."
        };
        repairs.push(Event::result(&call.id, Err(text.into()), None));
    }
    repairs
}
