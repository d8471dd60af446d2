//! Notices a model that goes round in a circle. It compares calls, and never asks what they mean.

use std::sync::Arc;

use crate::agent::Agent;
use crate::agent::bus::{Next, StepResult};
use crate::agent::turn_end::TurnEnd;
use crate::plugin::scope::Scope;
use crate::session::event::Event;
use crate::session::records::Source;
use crate::wiring::order;

const NOTE_AT: usize = 3;
const STOP_AT: usize = 5;
const STUCK: TurnEnd = TurnEnd::Stopped {
    reason: "stuck",
    advice: "the model is stuck on one call; tell it what to try instead",
};

pub fn install(scope: &mut Scope) -> Result<(), String> {
    scope.around_step(order::STUCK, Arc::new(watch))
}

fn watch(agent: &mut Agent, next: Next<StepResult>) -> StepResult {
    let end = next(agent)?;
    if end.is_some() {
        return Ok(end);
    }
    let (repeats, was_told) = repeats(agent);
    if repeats >= STOP_AT {
        return Ok(Some(STUCK));
    }
    if repeats >= NOTE_AT && !was_told {
        let note =
            format!("The same call gave the same result {repeats} times. Try something else.");
        agent.inbox().note(Event::message(Source::Stuck, &note));
    }
    Ok(None)
}

/// How many of this turn's latest calls are alike in name, arguments and
/// result, and whether the model has had a note since the first of them.
fn repeats(agent: &Agent) -> (usize, bool) {
    let mut alike = Vec::new();
    let mut was_told = false;
    let mut result = "";
    for event in agent.events().iter().rev() {
        match event {
            Event::TurnStart {} => break,
            Event::UserMessage { source: Source::Stuck, .. } if alike.len() < NOTE_AT => {
                was_told = true
            }
            Event::ToolResult { text, .. } => result = text,
            Event::ToolCall(call) => {
                // Parsed if possible, so that the order of the fields does not matter.
                let arguments = call.parse_arguments().map_err(|_| &call.arguments);
                let attempt = (&call.name, arguments, result);
                let differs = alike.first().is_some_and(|latest| *latest != attempt);
                if differs || agent.tool(&call.name).is_some_and(|tool| tool.polls) {
                    break;
                }
                alike.push(attempt);
            }
            _ => {}
        }
    }
    (alike.len(), was_told)
}
