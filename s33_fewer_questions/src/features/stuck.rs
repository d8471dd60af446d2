//! Notices a model that goes round in a circle. It compares calls, and never asks what they mean.

use std::collections::VecDeque;

use serde_json::{Map, Value};

use crate::agent::Agent;
use crate::agent::bus::{Next, StepResult};
use crate::agent::turn_end::TurnEnd;
use crate::os::error::Error;
use crate::plugin::feature::{Feature, Start};
use crate::plugin::scope::Scope;
use crate::plugin::{Plugin, order};
use crate::session::event::Event;
use crate::session::records::Source;

pub const FEATURE: Feature = Feature::new().with_plugins(plugins);

fn plugins(_: &Start) -> Result<Vec<Plugin>, Error> {
    Ok(vec![Plugin::new("stuck", install)])
}

const NOTE_AT: usize = 3;
const STOP_AT: usize = 5;
/// The most calls in a circle that is noticed.
const MAX_CIRCLE: usize = 4;
const STUCK: TurnEnd = TurnEnd::Stopped {
    reason: "stuck",
    advice: "the model is stuck on the same calls; tell it what to try instead",
};

pub fn install(scope: &mut Scope) -> Result<(), String> {
    scope.around_step(order::STUCK, watch)
}

fn watch(agent: &mut Agent, next: Next<StepResult>) -> StepResult {
    let end = next(agent)?;
    if end.is_some() {
        return Ok(end);
    }
    let (attempts, since_note) = latest_attempts(agent);
    for length in 1..=MAX_CIRCLE {
        let rounds = rounds(&attempts, length);
        if rounds >= STOP_AT {
            return Ok(Some(STUCK));
        }
        if rounds >= NOTE_AT {
            if since_note >= NOTE_AT * length {
                let what = if length == 1 {
                    "call gave the same result"
                } else {
                    "calls gave the same results"
                };
                let note = format!("The same {what} {rounds} times. Try something else.");
                agent.inbox().note(Event::message(Source::Stuck, &note));
            }
            break;
        }
    }
    Ok(None)
}

#[derive(PartialEq)]
struct Attempt<'a> {
    name: &'a str,
    /// Parsed if possible, so that the order of the fields does not matter.
    arguments: Result<Map<String, Value>, &'a str>,
    result: &'a str,
}

/// How many times running the first `length` attempts occur.
fn rounds(attempts: &[Attempt], length: usize) -> usize {
    attempts.chunks_exact(length).take_while(|round| *round == &attempts[..length]).count()
}

/// This turn's last few calls, the latest first, and how many of them came after the last note.
fn latest_attempts(agent: &Agent) -> (Vec<Attempt<'_>>, usize) {
    let mut attempts = Vec::new();
    let mut since_note = usize::MAX;
    // Results are in the order of their calls, but several calls may come before the first of them.
    let mut results = VecDeque::new();
    for event in agent.events().iter().rev() {
        match event {
            Event::TurnStart {} => break,
            Event::UserMessage { source: Source::Stuck, .. } => {
                since_note = since_note.min(attempts.len())
            }
            Event::ToolResult { text, is_error, .. } => {
                results.push_back((text.as_str(), *is_error))
            }
            Event::ToolCall(call) => {
                let (result, has_failed) = results.pop_front().unwrap_or_default();
                let is_waiting =
                    !has_failed && agent.tool(&call.name).is_some_and(|tool| tool.polls);
                if is_waiting || attempts.len() == STOP_AT * MAX_CIRCLE {
                    break;
                }
                let arguments = call.parse_arguments().map_err(|_| call.arguments.as_str());
                attempts.push(Attempt { name: &call.name, arguments, result });
            }
            _ => {}
        }
    }
    (attempts, since_note)
}
