//! `spawn_agent`: the same loop in a fresh context, of which only the conclusion returns.

pub mod roles;

use crate::agent::Agent;
use crate::agent::role::Role;
use crate::agent::turn_end::{self, TurnEnd};
use crate::os::error::Error;
use crate::plugin::Plugin;
use crate::plugin::feature::{Feature, Start};
use crate::plugin::scope::Scope;
use crate::session::event::Event;
use crate::session::records::Source;
use crate::session::{Session, latest, store, usage};
use crate::tool::Tool;
use crate::tool::output::ToolResult;
use crate::tool::schema::{Arguments, Schema};
use crate::workspace::boundary::Access;

pub const FEATURE: Feature = Feature::new().with_plugins(plugins);

fn plugins(_: &Start) -> Result<Vec<Plugin>, Error> {
    Ok(vec![Plugin::new("subagent", install)])
}

pub const TOOL_NAME: &str = "spawn_agent";
pub const DESCRIPTION: &str = "Gives a task to another agent and returns its conclusion. Use it \
    for work whose details would crowd your context. An explorer only looks.";

pub fn install(scope: &mut Scope) -> Result<(), String> {
    // Spawning changes nothing by itself. Each of the child's calls meets the policy in turn.
    scope.add_tool(Tool::with_agent(TOOL_NAME, DESCRIPTION, schema(), Access::Looks, spawn))
}

pub fn schema() -> Schema {
    let task = Schema::text("All that it needs to know: it cannot see this conversation");
    Schema::object().required("role", Schema::one_of(&roles::NAMES)).required("task", task)
}

/// Whether a call starts a child that only looks, and waits for it. One with a name joins the team instead.
pub fn is_explorer(tool: &Tool, arguments: &Arguments) -> bool {
    tool.spec.name == TOOL_NAME
        && arguments.text("role") == "explorer"
        && arguments.text("name").is_empty()
}

pub fn spawn(parent: &mut Agent, arguments: &Arguments) -> ToolResult {
    let role = roles::named(arguments.text("role"))?;
    Ok(delegate(parent, role, arguments.text("task"))?.into())
}

/// Runs one turn of a child, and returns its last message.
pub fn delegate(parent: &mut Agent, role: Role, task: &str) -> Result<String, String> {
    check_task(task)?;
    let mut child = child_of(parent, role, task)?;
    let outcome = child.run_turn();
    parent.record(end_event(&child, &outcome))?;
    conclusion(&child, outcome)
}

pub fn check_task(task: &str) -> Result<(), String> {
    if task.trim().is_empty() {
        return Err("The task is empty. Say what the agent should do.".into());
    }
    Ok(())
}

/// A child with a log of its own, and `task` in its inbox.
pub fn child_of(parent: &mut Agent, role: Role, task: &str) -> Result<Agent, Error> {
    let path = store::new_child_log(parent.session().path(), &role.name);
    let log = path.file_name().unwrap_or_default().display().to_string();
    parent.record(Event::SubagentStart { name: role.name.clone(), task: task.into(), log })?;
    let child = parent.child(role, Session::create(&path)?);
    child.inbox().say(Source::Parent, task);
    Ok(child)
}

/// Puts what the child's latest turn used on the parent's account.
pub fn end_event(child: &Agent, outcome: &Result<TurnEnd, Error>) -> Event {
    let reason = turn_end::reason(outcome).into();
    let used = usage::total(latest::turn(child.events()));
    Event::SubagentEnd {
        name: child.name().into(),
        reason,
        usage: used.tokens,
        dollars: used.dollars,
    }
}

pub fn conclusion(child: &Agent, outcome: Result<TurnEnd, Error>) -> Result<String, String> {
    let said = latest::answer(child.events()).unwrap_or("(nothing)");
    let why = match &outcome {
        Ok(TurnEnd::NaturalStop) => return Ok(said.into()),
        Ok(_) => turn_end::reason(&outcome).into(),
        Err(error) => error.to_string(),
    };
    Err(format!(
        "The agent stopped short ({why}), and may have done part of the work. It last said: {said}"
    ))
}
