//! The model's plan, kept as snapshots in the log, where no compaction can take it.

use std::collections::HashMap;

use serde::{Deserialize, Serialize};

use crate::agent::Agent;
use crate::error::Error;
use crate::event::Event;
use crate::output::{self, ToolResult};
use crate::schema::{Arguments, Schema};
use crate::scope::Scope;
use crate::tool::{Access, Tool};
use crate::{commands, compaction, text};

const STATUSES: [&str; 4] = ["pending", "in_progress", "completed", "failed"];
const MAX_TASKS: usize = 200;
const DESCRIPTION: &str = "Replaces your whole task list. Use it to plan work of several steps, \
    and again whenever a task's status changes.";

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Task {
    pub id: String,
    pub title: String,
    pub status: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub depends_on: Option<Vec<String>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub note: Option<String>,
}

impl Task {
    pub fn is_completed(&self) -> bool {
        self.status == "completed"
    }

    fn needs(&self) -> &[String] {
        self.depends_on.as_deref().unwrap_or_default()
    }
}

pub fn install(scope: &mut Scope) -> Result<(), String> {
    scope
        .around_request(20, Box::new(|agent, _, next| remind(agent).and_then(|()| next(agent))))?;
    let show = commands::showing(|agent| render(current(agent.session.events())));
    scope.command("tasks", "show the model's task list", show)?;
    let task = Schema::object()
        .required("id", Schema::text("Short and unique"))
        .required("title", Schema::text("What is to be done"))
        .required("status", Schema::one_of(&STATUSES))
        .optional("depends_on", Schema::list(Schema::text("A task that must be completed first")))
        .optional("note", Schema::text("What you found, or why it failed"));
    let parameters = Schema::object().required("tasks", Schema::list(task));
    scope.tool(Tool::with_agent("task_write", DESCRIPTION, parameters, Access::Looks, write))
}

fn write(agent: &mut Agent, arguments: &Arguments) -> ToolResult {
    let tasks =
        Vec::<Task>::deserialize(&arguments.0["tasks"]).map_err(|error| error.to_string())?;
    check(&tasks).map_err(|why| format!("The list is unchanged: {why}. Send it again, mended."))?;
    let shown = render(&tasks);
    agent.record(Event::TaskWrite { tasks })?;
    Ok(shown.into())
}

fn check(tasks: &[Task]) -> Result<(), String> {
    if tasks.len() > MAX_TASKS {
        return Err(format!("it has over {MAX_TASKS} tasks"));
    }
    let mut by_id = HashMap::new();
    for task in tasks {
        if task.id.trim().is_empty() || task.title.trim().is_empty() {
            return Err("a task has an empty id or title".into());
        }
        if by_id.insert(&task.id, task).is_some() {
            return Err(format!("the id `{}` is a duplicate", task.id));
        }
    }
    for task in tasks {
        for id in task.needs() {
            let needed = by_id
                .get(id)
                .ok_or(format!("`{}` depends on `{id}`, which is missing", task.id))?;
            if task.is_completed() && !needed.is_completed() {
                return Err(format!("`{}` cannot be completed before `{id}`", task.id));
            }
        }
    }
    // Take away the tasks that wait for none of the rest. What is left is in a cycle, or behind one.
    let waits =
        |task: &Task, rest: &HashMap<_, _>| task.needs().iter().any(|id| rest.contains_key(id));
    while let Some(free) = by_id.values().find(|task| !waits(task, &by_id)).copied() {
        by_id.remove(&free.id);
    }
    match by_id.keys().min() {
        Some(id) => Err(format!("the dependencies of `{id}` run in a cycle")),
        None => Ok(()),
    }
}

/// Each snapshot is the whole list, so the latest one is all that counts.
pub fn current(events: &[Event]) -> &[Task] {
    let latest = events.iter().rev().find_map(|event| match event {
        Event::TaskWrite { tasks } => Some(tasks.as_slice()),
        _ => None,
    });
    latest.unwrap_or_default()
}

pub fn render(tasks: &[Task]) -> String {
    if tasks.is_empty() {
        return "The task list is empty.".into();
    }
    let completed = tasks.iter().filter(|task| task.is_completed()).count();
    let mut text = format!("Task list, {completed} of {} completed:", tasks.len());
    for task in tasks {
        text += &format!("\n[{}] {}: {}", task.status, task.id, task.title);
        if !task.needs().is_empty() {
            text += &format!(" (after {})", task.needs().join(", "));
        }
        if let Some(note) = &task.note {
            text += &format!(" - {note}");
        }
    }
    text::bound(&text, output::MAX_RESULT_BYTES, 0)
}

/// After a compaction, puts the list back at the end of the history, where it costs no cache miss.
fn remind(agent: &mut Agent) -> Result<(), Error> {
    let events = agent.session.events();
    if compaction::needs_reminder(events, "tasks") && !current(events).is_empty() {
        agent.record(Event::message("tasks", render(current(events))))?;
    }
    Ok(())
}
