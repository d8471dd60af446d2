//! Finds what a log leaves unfinished. Nothing is run again.

use std::collections::VecDeque;

use crate::session::event::Event;

const OUTCOME_UNKNOWN: &str =
    "The harness stopped during this call, so its outcome is unknown. Check before you repeat it.";
const NEVER_STARTED: &str = "The harness stopped, and this call never started.";

/// The events that would finish what a crash left open, and make the log whole.
pub fn repairs(events: &[Event]) -> Vec<Event> {
    let mut unanswered = VecDeque::new();
    let mut started: usize = 0;
    let mut in_turn = false;
    let mut in_step = false;
    let mut in_compaction = false;
    for event in events {
        match event {
            Event::AssistantMessage(said) => unanswered = said.calls.iter().collect(),
            Event::ToolCall(_) => started += 1,
            Event::ToolResult { .. } => {
                // Calls are answered in order.
                unanswered.pop_front();
                started = started.saturating_sub(1);
            }
            Event::TurnStart {} => in_turn = true,
            Event::TurnEnd { .. } => in_turn = false,
            Event::StepStart {} => in_step = true,
            Event::StepEnd {} => in_step = false,
            Event::CompactionStart { .. } => in_compaction = true,
            Event::CompactionEnd { .. } => in_compaction = false,
            _ => {}
        }
    }
    let mut repairs = Vec::new();
    for (position, call) in unanswered.into_iter().enumerate() {
        let text = if position < started { OUTCOME_UNKNOWN } else { NEVER_STARTED };
        repairs.push(Event::ToolResult {
            call_id: call.id.clone(),
            text: text.into(),
            is_error: true,
            diff: String::new(),
            duration_ms: None,
            seen: None,
        });
    }
    if in_compaction {
        repairs.push(Event::CompactionEnd { error: Some("interrupted".into()) });
    }
    if in_step {
        repairs.push(Event::StepEnd {});
    }
    if in_turn {
        repairs.push(Event::TurnEnd { reason: "interrupted".into() });
    }
    repairs
}

/// The events that began something which can outlast a turn, and that no later event ended.
pub fn still_open(events: &[Event]) -> Vec<Event> {
    let mut open = Vec::new();
    for event in events {
        match event {
            Event::JobStart { id, .. } => open.push((Span::Job(*id), event)),
            Event::JobEnd { id, .. } => open.retain(|(span, _)| *span != Span::Job(*id)),
            Event::SubagentStart { name, .. } => open.push((Span::Child(name.clone()), event)),
            Event::SubagentEnd { name, .. } => {
                open.retain(|(span, _)| *span != Span::Child(name.clone()))
            }
            Event::PluginMount(manifest) => open.push((Span::Mount(manifest.name.clone()), event)),
            Event::PluginUnload { name } | Event::PluginError { name, .. } => {
                open.retain(|(span, _)| *span != Span::Mount(name.clone()))
            }
            _ => {}
        }
    }
    open.into_iter().map(|(_, start)| start.clone()).collect()
}

/// What a start and its end have in common.
#[derive(PartialEq)]
enum Span {
    Job(u64),
    Child(String),
    Mount(String),
}
