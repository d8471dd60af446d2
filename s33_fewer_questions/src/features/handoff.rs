//! What a run leaves for the person. It comes from the log and from git, never from the model's word.

pub mod changes;
pub mod git_status;
pub mod status;

use std::collections::BTreeMap;
use std::sync::Arc;

use crate::agent::Agent;
use crate::conversation::tell;
use crate::features::goal::Goal;
use crate::features::handoff::changes::Changes;
use crate::features::quiet;
use crate::features::team::branch;
use crate::os::error::Error;
use crate::os::text;
use crate::plugin::feature::{Feature, Start};
use crate::plugin::scope::Scope;
use crate::plugin::{Plugin, command, order};
use crate::session::event::Event;
use crate::session::records::GoalStatus;
use crate::session::{latest, usage};

pub const FEATURE: Feature = Feature::new().with_plugins(plugins);

fn plugins(start: &Start) -> Result<Vec<Plugin>, Error> {
    Ok(vec![
        Plugin::new("status", status::install),
        Plugin::with("handoff", quiet::is_on(start.flags), install).loaded_if(true),
    ])
}

const MAX_LINES: usize = 40;

pub fn install(scope: &mut Scope, is_quiet: bool) -> Result<(), String> {
    let help = "say what was done, verified and left open";
    let changes = changes::watch(scope)?;
    let shared = Arc::clone(&changes);
    scope.add_command(
        "handoff",
        help,
        command::without_words(move |agent, _| {
            shared.record(agent)?;
            tell::line(&render(agent));
            Ok(())
        }),
    )?;
    scope.on_close(order::HANDOFF, move |agent| finish(agent, &changes, is_quiet))
}

fn finish(agent: &mut Agent, changes: &Changes, is_quiet: bool) -> Result<(), Error> {
    // The last messages of jobs and members belong in it.
    agent.claim_inbox()?;
    changes.record(agent)?;
    if agent.config().is_one_shot && !is_quiet {
        tell::line(&format!("\n{}", render(agent)));
    }
    Ok(())
}

pub fn render(agent: &Agent) -> String {
    let events = agent.events();
    let changed = if agent.workspace().is_dry() { "would change" } else { "changed files" };
    let parts = [
        ("outcome", vec![outcome(events)]),
        (changed, changes::changed_files(agent).into_iter().collect()),
        ("uncommitted", git_status::uncommitted(agent.workspace().root())),
        ("verification", verification(events)),
        ("open", open_items(agent)),
        ("usage", vec![usage::describe(events)]),
    ];
    let mut text = String::from("Handoff");
    for (label, mut lines) in parts {
        if lines.is_empty() {
            lines.push("none".into());
        } else if lines.len() > MAX_LINES {
            let more = lines.split_off(MAX_LINES).len();
            lines.push(format!("and {more} more"));
        }
        let indent = " ".repeat(17);
        text += &format!("\n  {label:<15}{}", lines.join(&format!("\n{indent}")));
    }
    text
}

fn outcome(events: &[Event]) -> String {
    for event in events.iter().rev() {
        match event {
            Event::GoalStatus { status, reason } => return format!("goal {status}: {reason}"),
            Event::TurnEnd { reason } => return format!("the turn ended: {reason}"),
            _ => {}
        }
    }
    "nothing has run".into()
}

/// The latest result of each check of the current goal.
fn verification(events: &[Event]) -> Vec<String> {
    let mut checks = BTreeMap::new();
    let mut is_stale = false;
    for event in latest::goal(events) {
        match event {
            Event::GoalCheck(check) => {
                checks.insert(&check.command, check);
                is_stale = false;
            }
            Event::ToolCall(_) => is_stale = !checks.is_empty(),
            _ => {}
        }
    }
    let mut lines = Vec::new();
    for (command, check) in checks {
        let word = if check.passed() { "passed" } else { "FAILED" };
        lines.push(format!("{word}: {command} ({})", check.outcome));
    }
    if is_stale {
        lines.push("tools have run since".into());
    }
    lines
}

fn open_items(agent: &Agent) -> Vec<String> {
    let mut items = Vec::new();
    if let Some(goal) = Goal::current(agent.events())
        && goal.status != GoalStatus::Complete
    {
        items.push(format!("goal: {}", text::headline(&goal.terms.text)));
    }
    for task in latest::tasks(agent.events()) {
        if !task.is_completed() {
            items.push(format!("[{}] {}", task.status, task.title));
        }
    }
    items.extend(branch::kept(agent.workspace().root()));
    items
}
