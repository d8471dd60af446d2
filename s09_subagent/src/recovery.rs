//! Takes up a session where its log ends. Nothing is run again.

use std::mem;

use harness_llm::ToolCall;

use crate::event::Event;
use crate::turn_end::TurnEnd;
use crate::workspace::Workspace;

/// The events that would finish what a crash left open, and make the log whole.
pub fn repairs(events: &[Event]) -> Vec<Event> {
    let mut open: &[ToolCall] = &[];
    let mut started = false;
    let (mut in_turn, mut in_step) = (false, false);
    for event in events {
        match event {
            Event::AssistantMessage(said) => open = &said.calls,
            Event::ToolCall(_) => started = true,
            // Calls are answered in order.
            Event::ToolResult { .. } => {
                (open, started) = (open.get(1..).unwrap_or_default(), false)
            }
            Event::TurnStart {} => in_turn = true,
            Event::TurnEnd { .. } => in_turn = false,
            Event::StepStart {} => in_step = true,
            Event::StepEnd {} => in_step = false,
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
    repairs.extend(in_step.then_some(Event::StepEnd {}));
    repairs.extend(in_turn.then(|| Event::TurnEnd { reason: TurnEnd::Interrupted.name().into() }));
    repairs
}

/// The person may have changed a file while no harness ran, and `write` should still notice.
pub fn remember_files(events: &[Event], workspace: &mut Workspace) {
    for event in events {
        if let Event::ToolResult { seen: Some(seen), .. } = event {
            workspace.remember(seen);
        }
    }
}
