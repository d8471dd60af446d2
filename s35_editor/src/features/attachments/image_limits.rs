//! Images stay in the history, and go out with every request. This withdraws them when there are too
//! many, or when the server will not take them, which would otherwise fail every later request.

use harness_llm::{ErrorKind, Message};

use crate::agent::Agent;
use crate::agent::bus::{Next, RequestResult, StepResult};
use crate::conversation::tell;
use crate::os::error::Error;
use crate::plugin::order;
use crate::plugin::scope::Scope;
use crate::session::event::Event;

const MAX_IMAGES: usize = 20;
/// Of base64. A vendor may refuse a body of over 32 MB.
const MAX_BYTES: usize = 20_000_000;
/// What a server's error says when it cannot take one.
const SIGNS: [&str; 4] = ["image", "vision", "multimodal", "图"];

pub fn install(scope: &mut Scope) -> Result<(), String> {
    scope.around_request(order::IMAGES, call_within_limits)?;
    scope.around_step(order::IMAGE_OVERFLOW, withdraw_after_overflow)
}

fn call_within_limits(agent: &mut Agent, call_model: Next<RequestResult>) -> RequestResult {
    let sizes = sizes(agent);
    if sizes.len() > MAX_IMAGES || sizes.iter().sum::<usize>() > MAX_BYTES {
        // Half of them go, since each withdrawal costs a miss of the cache.
        withdraw(
            agent,
            newest_within(&sizes, MAX_IMAGES / 2, MAX_BYTES / 2),
            "there are too many",
        )?;
    }
    match call_model(agent) {
        Err(Error::Model(error)) if !sizes.is_empty() && may_be_about_images(agent, &error) => {
            withdraw(agent, 0, &error.cause)?;
            call_model(agent)
        }
        outcome => outcome,
    }
}

/// Servers do not agree on how to say it, so at a first try an error that we cannot explain counts too.
fn may_be_about_images(agent: &Agent, error: &harness_llm::Error) -> bool {
    let cause = error.cause.to_lowercase();
    let is_faulted =
        matches!(error.kind, ErrorKind::Server | ErrorKind::Settings) && !error.is_refusal();
    (error.is_unexplained() && is_first_try(agent.events()))
        || (is_faulted && SIGNS.iter().any(|sign| cause.contains(sign)))
}

/// Whether an image, or the model itself, is newer than the last reply.
fn is_first_try(events: &[Event]) -> bool {
    for event in events.iter().rev() {
        match event {
            Event::AssistantMessage(_) => return false,
            Event::UserImage(_) | Event::RequestHeader(_) => return true,
            _ => {}
        }
    }
    true
}

/// An overflow that gets this far was not cured by a summary. Without the images, the next turn may fit.
fn withdraw_after_overflow(agent: &mut Agent, next: Next<StepResult>) -> StepResult {
    let outcome = next(agent);
    if outcome.as_ref().is_err_and(Error::is_overflow) && !sizes(agent).is_empty() {
        withdraw(agent, 0, "the request was too large")?;
    }
    outcome
}

fn withdraw(agent: &mut Agent, keep: usize, why: &str) -> Result<(), Error> {
    let which =
        if keep == 0 { "the images".into() } else { format!("all but the last {keep} images") };
    tell::warn(&format!("going on without {which}: {why}"));
    agent.record(Event::ImagesWithdrawn { keep })
}

/// Of each image that the next request would hold, the newest first.
fn sizes(agent: &Agent) -> Vec<usize> {
    let mut sizes = Vec::new();
    for message in agent.session().cache().messages.iter().rev() {
        if let Message::Image(image) = message {
            sizes.push(image.data.len());
        }
    }
    sizes
}

fn newest_within(sizes: &[usize], most: usize, mut bytes: usize) -> usize {
    let mut count = 0;
    while count < most.min(sizes.len()) && sizes[count] <= bytes {
        bytes -= sizes[count];
        count += 1;
    }
    count
}
