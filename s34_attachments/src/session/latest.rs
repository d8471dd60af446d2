//! Looks back through the log for the latest of something.

use std::sync::Arc;

use harness_llm::{ToolCall, Usage};

use crate::os::text;
use crate::session::event::Event;
use crate::session::records::{Header, Source, Summary, Task};

pub fn header(events: &[Event]) -> Option<&Arc<Header>> {
    for event in events.iter().rev() {
        if let Event::RequestHeader(header) = event {
            return Some(header);
        }
    }
    None
}

/// The events from the start of the latest turn on.
pub fn turn(events: &[Event]) -> &[Event] {
    since(events, |event| matches!(event, Event::TurnStart {}))
}

pub fn call(events: &[Event]) -> &[Event] {
    since(events, |event| matches!(event, Event::ToolCall(_)))
}

pub fn goal(events: &[Event]) -> &[Event] {
    since(events, |event| matches!(event, Event::GoalSet(_)))
}

/// All the events, if none is a start.
fn since(events: &[Event], is_start: fn(&Event) -> bool) -> &[Event] {
    let start = events.iter().rposition(is_start).unwrap_or(0);
    &events[start..]
}

pub fn usage(events: &[Event]) -> Option<&Usage> {
    for event in events.iter().rev() {
        if let Event::RequestUsage(usage) = event {
            return Some(usage);
        }
    }
    None
}

/// The last thing that the model said in the latest turn.
pub fn answer(events: &[Event]) -> Option<&str> {
    for event in turn(events).iter().rev() {
        if let Event::AssistantMessage(said) = event
            && !said.answer().is_empty()
        {
            return Some(said.answer());
        }
    }
    None
}

pub fn summary(events: &[Event]) -> Option<&Summary> {
    for event in events.iter().rev() {
        if let Event::CompactionSummary(summary) = event {
            return Some(summary);
        }
    }
    None
}

/// Each `task/write` holds the whole list, so the latest one is all that counts.
pub fn tasks(events: &[Event]) -> &[Task] {
    for event in events.iter().rev() {
        if let Event::TaskWrite { tasks } = event {
            return tasks;
        }
    }
    &[]
}

/// The events that this process has added.
pub fn run(events: &[Event]) -> &[Event] {
    since(events, |event| matches!(event, Event::EndSeed { .. }))
}

/// The line by which a person knows the session.
pub fn first_request(events: &[Event]) -> Option<String> {
    for event in events {
        match event {
            Event::UserMessage { source: Source::User, text } => return Some(text::headline(text)),
            Event::GoalSet(terms) => return Some(text::headline(&terms.text)),
            _ => {}
        }
    }
    None
}

pub fn step(events: &[Event]) -> &[Event] {
    since(events, |event| matches!(event, Event::StepStart {}))
}

pub fn request(events: &[Event]) -> &[Event] {
    since(events, |event| matches!(event, Event::RequestStart { .. }))
}

/// The latest call that has this id, and its position.
pub fn call_with_id<'a>(events: &'a [Event], id: &str) -> Option<(usize, &'a ToolCall)> {
    for (position, event) in events.iter().enumerate().rev() {
        if let Event::ToolCall(call) = event
            && call.id == id
        {
            return Some((position, call));
        }
    }
    None
}
