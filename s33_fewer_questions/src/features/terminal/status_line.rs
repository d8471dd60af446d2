//! Says in one line what is going on now. None of it is logged, and the model is told none of it.

use crate::agent::Agent;
use crate::agent::bus::Activity;
use crate::features::terminal;
use crate::os::text;
use crate::session::event::Event;

const SHOWN_REASONING_BYTES: usize = 60;

#[derive(Default)]
pub struct StatusLine {
    /// The end of what the model has reasoned since the last event.
    reasoning: String,
}

impl StatusLine {
    /// What the line should say after `activity`, or `None` if it stays as it is.
    pub fn follow(&mut self, agent: &Agent, activity: &Activity) -> Option<String> {
        let status = match activity {
            Activity::Logged(event) => {
                self.reasoning.clear();
                after_event(agent, event)?
            }
            // Leave out a child's words, since the pieces of several children would mix.
            Activity::Reasoned(_) if !agent.is_lead() => "thinking".into(),
            Activity::Reasoned(piece) => {
                self.reasoning += piece;
                self.reasoning = text::tail(&self.reasoning, SHOWN_REASONING_BYTES).into();
                format!("thinking: {}", text::last_line(&self.reasoning))
            }
            Activity::Streamed(_) => "writing".into(),
            Activity::Calling(bytes) => format!("writing a call: {bytes} bytes"),
            Activity::Printed(lines) => {
                // This is not a result yet, so the middleware that redacts has not seen it.
                let lines = agent.workspace().secrets().redact(lines.to_string());
                format!("running: {}", text::last_line(&lines))
            }
        };
        Some(if agent.is_lead() { status } else { format!("{}: {status}", agent.name()) })
    }
}

fn after_event(agent: &Agent, event: &Event) -> Option<String> {
    match event {
        Event::RequestStart { .. } => Some("waiting for the model".into()),
        Event::ToolCall(call) => Some(terminal::in_words(agent, call)),
        Event::GoalVerify { command } => Some(format!("checking: {command}")),
        Event::ToolResult { .. } | Event::TurnEnd { .. } => Some("working".into()),
        _ => None,
    }
}
