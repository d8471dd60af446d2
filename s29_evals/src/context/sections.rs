//! What the harness itself tells the model.

use std::sync::Arc;

use crate::agent::{Agent, prompt};
use crate::plugin::scope::Scope;
use crate::wiring::order;

const IDENTITY: &str = "You are a coding agent in the user's workspace. \
    Use the tools to look and to act, and check your work. Be brief.";
const PLAN: &str = "This is plan mode: you can look, but not change files or run \
    commands. End by describing your plan.";
const EDITING: &str = "Read a file before you change it, and prefer edit to write.";

pub fn install(scope: &mut Scope) -> Result<(), String> {
    scope.add_section(order::IDENTITY, "identity", prompt::fixed(IDENTITY))?;
    scope.add_section(order::EDITING, "editing", Arc::new(editing))?;
    scope.add_section(order::PLAN, "plan", Arc::new(plan))?;
    scope.add_section(order::ROLE, "role", Arc::new(role))
}

fn editing(agent: &Agent) -> Option<String> {
    let can_edit = agent.tool("edit").is_some() && !agent.config().is_plan;
    if can_edit { Some(EDITING.into()) } else { None }
}

fn plan(agent: &Agent) -> Option<String> {
    if agent.config().is_plan { Some(PLAN.into()) } else { None }
}

fn role(agent: &Agent) -> Option<String> {
    agent.role().map(|role| role.prompt.clone())
}
