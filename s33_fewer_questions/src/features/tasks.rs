//! The model's plan, kept as snapshots in the log, where no compaction can take it.

use std::collections::BTreeMap;

use crate::agent::{Agent, reminder};
use crate::os::error::Error;
use crate::os::text;
use crate::plugin::feature::{Feature, Start};
use crate::plugin::scope::Scope;
use crate::plugin::{Plugin, command, order};
use crate::session::event::Event;
use crate::session::latest;
use crate::session::records::{Source, Task};
use crate::tool::Tool;
use crate::tool::output::{self, ToolResult};
use crate::tool::schema::{Arguments, Schema};
use crate::workspace::boundary::Access;

pub const FEATURE: Feature = Feature::new().with_plugins(plugins);

fn plugins(_: &Start) -> Result<Vec<Plugin>, Error> {
    Ok(vec![Plugin::new("tasks", install)])
}

const STATUSES: [&str; 4] = ["pending", "in_progress", "completed", "failed"];
const MAX_TASKS: usize = 200;
const DESCRIPTION: &str = "Replaces your whole task list. Use it to plan work of several steps, \
    and again whenever a task's status changes.";

pub fn install(scope: &mut Scope) -> Result<(), String> {
    scope.around_request(order::REMINDER, reminder::middleware(Source::Tasks, reminder))?;
    let show = command::showing(|agent| render(latest::tasks(agent.events())));
    scope.add_command("tasks", "show the model's task list", show)?;
    let task = Schema::object()
        .required("id", Schema::text("Short and unique"))
        .required("title", Schema::text("What is to be done"))
        .required("status", Schema::one_of(&STATUSES))
        .optional("depends_on", Schema::list(Schema::text("A task that must be completed first")))
        .optional("note", Schema::text("What you found, or why it failed"));
    let schema = Schema::object().required("tasks", Schema::list(task));
    scope.add_tool(Tool::with_agent("task_write", DESCRIPTION, schema, Access::Looks, write))
}

fn write(agent: &mut Agent, arguments: &Arguments) -> ToolResult {
    let list = arguments.0["tasks"].clone();
    let tasks: Vec<Task> = serde_json::from_value(list).map_err(|error| error.to_string())?;
    check(&tasks)
        .map_err(|why| format!("The list is unchanged: {why}. Fix it and send it again."))?;
    let shown = render(&tasks);
    agent.record(Event::TaskWrite { tasks })?;
    Ok(shown.into())
}

fn check(tasks: &[Task]) -> Result<(), String> {
    if tasks.len() > MAX_TASKS {
        return Err(format!("it has over {MAX_TASKS} tasks"));
    }
    let mut by_id = BTreeMap::new();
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
            let Some(needed) = by_id.get(id) else {
                return Err(format!("`{}` depends on `{id}`, which is missing", task.id));
            };
            if task.is_completed() && !needed.is_completed() {
                return Err(format!("`{}` cannot be completed before `{id}`", task.id));
            }
        }
    }
    check_no_cycle(by_id)
}

/// Takes away the tasks that wait for none of the rest. What is left is in a cycle, or behind one.
fn check_no_cycle(mut rest: BTreeMap<&String, &Task>) -> Result<(), String> {
    while let Some(free) = rest.values().copied().find(|task| !waits(task, &rest)) {
        rest.remove(&free.id);
    }
    match rest.keys().next() {
        Some(id) => Err(format!("the dependencies of `{id}` run in a cycle")),
        None => Ok(()),
    }
}

fn waits(task: &Task, rest: &BTreeMap<&String, &Task>) -> bool {
    task.needs().iter().any(|id| rest.contains_key(id))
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
    text::truncate(&text, output::MAX_RESULT_BYTES, 0)
}

/// After a summary, the model is shown its list again.
pub fn reminder(events: &[Event]) -> Option<String> {
    let tasks = latest::tasks(events);
    if tasks.is_empty() { None } else { Some(render(tasks)) }
}
