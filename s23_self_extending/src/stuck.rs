//! Notices a model that goes round in a circle. It compares calls, and never asks what they mean.

use crate::agent::Agent;
use crate::bus::{Next, StepResult};
use crate::event::Event;
use crate::scope::Scope;
use crate::turn_end::TurnEnd;

const NOTE_AT: usize = 3;
const STOP_AT: usize = 5;

pub fn install(scope: &mut Scope) -> Result<(), String> {
    scope.around_step(50, Box::new(watch))
}

fn watch(agent: &mut Agent, _: &(), next: Next<StepResult>) -> StepResult {
    let end = next(agent)?;
    if end.is_some() {
        return Ok(end);
    }
    let (repeats, noted) = repeats(agent);
    if repeats >= STOP_AT {
        return Ok(Some(TurnEnd::Stuck));
    }
    if repeats >= NOTE_AT && !noted {
        let note =
            format!("The same call gave the same result {repeats} times. Try something else.");
        agent.inbox.note(Event::message("stuck", note));
    }
    Ok(None)
}

/// How many of this turn's latest calls are alike in name, arguments and
/// result, and whether the model has had a note since the first of them.
fn repeats(agent: &Agent) -> (usize, bool) {
    let (mut count, mut noted) = (0, false);
    let (mut latest, mut result) = (None, "");
    for event in agent.session.events().iter().rev() {
        match event {
            Event::TurnStart {} => break,
            Event::UserMessage { source, .. } if source == "stuck" => noted |= count < NOTE_AT,
            Event::ToolResult { text, .. } => result = text,
            Event::ToolCall(call) => {
                let this =
                    (&call.name, call.parse_arguments().map_err(|_| &call.arguments), result);
                let polls = agent.tool(&call.name).is_some_and(|tool| tool.polls);
                if polls || *latest.get_or_insert_with(|| this.clone()) != this {
                    break;
                }
                count += 1;
            }
            _ => {}
        }
    }
    (count, noted)
}
