//! What the model sees, worked out from the events and from nothing else.

use harness_llm::{Image, Message};

use crate::agent::refusal;
use crate::session::event::Event;
use crate::session::records::Header;
use crate::session::{edits, latest};

pub fn derive_messages(events: &[Event]) -> Vec<Message> {
    derive_until(events, events.len())
}

/// The latest summary, then the messages after its cut and before position `end`.
pub fn derive_until(events: &[Event], end: usize) -> Vec<Message> {
    let mut messages = Vec::new();
    let summary = latest::summary(events);
    let mut start = 0;
    if let Some(summary) = summary {
        start = summary.through;
        messages.extend(summary.kept.iter().cloned().map(Message::User));
    }
    let taken_back = edits::taken_back(events);
    for (position, event) in events.iter().enumerate().take(end).skip(start) {
        // A header stays in force, so its effect on the reasoning before it does too.
        if !taken_back.contains(&position) || matches!(event, Event::RequestHeader(_)) {
            project(event, &mut messages);
        }
    }
    // Put in last, so that a refusal cannot withdraw it.
    if let Some(summary) = summary {
        messages.insert(0, Message::User(summary.text.clone()));
    }
    messages
}

/// There is no `_` arm, so each kind of event has to say whether the model sees it.
pub fn project(event: &Event, messages: &mut Vec<Message>) {
    match event {
        Event::UserMessage { text, .. } => messages.push(Message::User(text.clone())),
        Event::UserImage(image) => messages.push(Message::Image(Image::clone(image))),
        Event::AssistantMessage(said) => messages.push(Message::Assistant(said.clone())),
        Event::ToolResult { call_id, text, is_error, .. } => {
            messages.push(Message::ToolResult {
                call_id: call_id.clone(),
                text: text.clone(),
                is_error: *is_error,
            });
        }
        Event::RequestRefused {} => refusal::withdraw_unanswered(messages),
        Event::ContextClear { keep } => edits::clear(messages, *keep),
        Event::ImagesWithdrawn { keep } => edits::withdraw_images(messages, *keep),
        // A server signs reasoning with all that came before it, which has now changed.
        Event::RequestHeader(_) | Event::CompactionSummary(_) | Event::ContextBack { .. } => {
            messages.iter_mut().for_each(Message::drop_signed_reasoning)
        }
        Event::SessionStart { .. }
        | Event::RequestStart { .. }
        | Event::RequestUsage(_)
        | Event::ToolCall(_)
        | Event::PermissionDecision { .. }
        | Event::RequestCost { .. }
        | Event::TurnStart {}
        | Event::TurnEnd { .. }
        | Event::StepStart {}
        | Event::StepEnd {}
        | Event::SubagentStart { .. }
        | Event::SubagentEnd { .. }
        | Event::CompactionStart { .. }
        | Event::CompactionEnd { .. }
        | Event::TaskWrite { .. }
        | Event::JobStart { .. }
        | Event::JobEnd { .. }
        | Event::GoalSet(_)
        | Event::GoalRound {}
        | Event::GoalVerify { .. }
        | Event::GoalCheck(_)
        | Event::GoalStatus { .. }
        | Event::FilesChanged { .. }
        | Event::PluginLoad { .. }
        | Event::PluginUnload { .. }
        | Event::PluginError { .. }
        | Event::EndSeed { .. }
        | Event::PluginMount(_)
        | Event::CheckpointStart { .. }
        | Event::CheckpointFile { .. }
        | Event::CheckpointEnd { .. }
        | Event::HookRun(_)
        | Event::Unknown => {}
    }
}

/// The request that was sent right after `events`.
pub fn rebuild(events: &[Event]) -> Option<(&Header, Vec<Message>)> {
    if let Some(Event::CompactionStart { header, prompt }) = events.last() {
        return Some((header, vec![Message::User(prompt.clone())]));
    }
    Some((latest::header(events)?, derive_messages(events)))
}

pub fn rebuild_body(events: &[Event]) -> Option<String> {
    let (header, messages) = rebuild(events)?;
    Some(header.request(&messages).body().into())
}
