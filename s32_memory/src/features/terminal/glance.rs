//! What the person can learn at a glance, without waiting for the agent.

use std::collections::BTreeMap;

use crate::agent::{Agent, window};
use crate::features::tasks;
use crate::session::{latest, usage};
use crate::workspace::seams::Isolation;

/// The line above the prompt.
pub fn state(agent: &Agent, is_yolo: bool) -> String {
    let mode = match agent.workspace().isolation() {
        _ if agent.config().is_plan => "plan mode",
        Some(Isolation::DryRun) => "dry run",
        Some(Isolation::Sandbox) if is_yolo => "sandbox, never asks",
        Some(Isolation::Sandbox) => "sandbox",
        _ if is_yolo => "never asks",
        _ => "asks first",
    };
    format!("{} | {mode} | window {}% full", agent.header().model.name, window::percent_used(agent))
}

/// Commands and what they print. A turn holds the agent, so these are worked out as it goes.
pub fn answers(agent: &Agent) -> BTreeMap<&'static str, String> {
    let mut answers = BTreeMap::from([("usage", usage::describe(agent.events()))]);
    if agent.plugins().has("tasks") {
        answers.insert("tasks", tasks::render(latest::tasks(agent.events())));
    }
    answers
}
