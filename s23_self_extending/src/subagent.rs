//! `spawn_agent`: the same loop in a fresh context, of which only the conclusion returns.

use std::sync::Arc;

use crate::agent::Agent;
use crate::error::Error;
use crate::event::Event;
use crate::inbox::Inbox;
use crate::output::{Output, ToolResult};
use crate::role::{self, Role};
use crate::schema::{Arguments, Schema};
use crate::scope::Scope;
use crate::session::Session;
use crate::tool::{Access, Tool};
use crate::turn_end::TurnEnd;
use crate::{projection, store, usage};

pub const DESCRIPTION: &str = "Gives a task to another agent and returns its conclusion. Use it \
    for work whose details would crowd your context. An explorer only looks.";

pub fn install(scope: &mut Scope) -> Result<(), String> {
    // Spawning changes nothing by itself. Each of the child's calls meets the policy in turn.
    scope.tool(Tool::with_agent("spawn_agent", DESCRIPTION, parameters(), Access::Looks, spawn))
}

pub fn parameters() -> Schema {
    Schema::object().required("role", Schema::one_of(&role::NAMES)).required(
        "task",
        Schema::text("All that it needs to know: it cannot see this conversation"),
    )
}

pub fn spawn(parent: &mut Agent, arguments: &Arguments) -> ToolResult {
    delegate(parent, Role::named(arguments.text("role")), arguments.text("task")).map(Output::from)
}

/// Runs one turn of a child, and returns its last message.
pub fn delegate(parent: &mut Agent, role: Role, task: &str) -> Result<String, String> {
    let mut child = child_of(parent, role, task)?;
    let outcome = child.run_turn();
    parent.record(end_event(&child, &outcome))?;
    conclusion(&child, outcome)
}

/// A child with `task` in its inbox. It shares the harness, and with it the permissions.
pub fn child_of(parent: &mut Agent, role: Role, task: &str) -> Result<Agent, String> {
    check_task(task)?;
    let path = store::new_child_log(&parent.session.path, &role.name);
    let log = path.file_name().unwrap_or_default().display().to_string();
    parent.record(Event::SubagentStart { name: role.name.clone(), task: task.into(), log })?;
    let cancel = parent.cancel.child();
    let child = Agent {
        harness: Arc::clone(&parent.harness),
        role: Some(role),
        workspace: parent.workspace.for_child(&cancel),
        session: Session::create(&path)?,
        inbox: Inbox::default(),
        cancel,
    };
    child.inbox.say("parent", task);
    Ok(child)
}

pub fn check_task(task: &str) -> Result<(), String> {
    if task.trim().is_empty() {
        return Err("The task is empty. Say what the agent should do.".into());
    }
    Ok(())
}

/// Puts what the child's latest turn used on the parent's account.
pub fn end_event(child: &Agent, outcome: &Result<TurnEnd, Error>) -> Event {
    let reason = outcome.as_ref().map_or("error", |end| end.name()).into();
    let usage = usage::total(usage::last_turn(child.session.events()));
    Event::SubagentEnd { name: child.name().into(), reason, usage }
}

pub fn conclusion(child: &Agent, outcome: Result<TurnEnd, Error>) -> Result<String, String> {
    let said =
        projection::last_answer(usage::last_turn(child.session.events())).unwrap_or("(nothing)");
    let why = match outcome {
        Ok(TurnEnd::NaturalStop) => return Ok(said.into()),
        Ok(end) => end.name().to_string(),
        Err(error) => error.to_string(),
    };
    Err(format!(
        "The agent stopped short ({why}), and may have done part of the work. It last said: {said}"
    ))
}
