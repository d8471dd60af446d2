//! What a run leaves for the person. It comes from the log and from git, never from the model's word.

use std::collections::{BTreeMap, BTreeSet};

use harness_llm::Cancel;

use crate::agent::Agent;
use crate::check::Check;
use crate::error::Error;
use crate::event::Event;
use crate::goal::{self, Status};
use crate::scope::Scope;
use crate::{commands, display, git, status, tasks, ui, usage};

const MAX_FILES: usize = 40;

pub fn install(scope: &mut Scope) -> Result<(), String> {
    scope.command(
        "handoff",
        "say what was done, verified and left open",
        commands::showing(render),
    )?;
    scope.on_close(90, Box::new(finish))
}

fn finish(agent: &mut Agent) -> Result<(), Error> {
    // The last news of jobs and members belongs in it.
    agent.claim_inbox()?;
    if agent.harness.options.is_one_shot() && !agent.harness.options.quiet {
        ui::line(&format!("\n{}", render(agent)));
    }
    Ok(())
}

pub fn render(agent: &Agent) -> String {
    let events = agent.session.events();
    let changed = if agent.harness.options.dry_run { "would change" } else { "changed files" };
    let parts = [
        ("outcome", vec![outcome(events)]),
        (changed, changed_files(agent)),
        ("uncommitted", status::uncommitted(&agent.workspace)),
        ("verification", verification(events)),
        ("open", [open_items(events), unmerged(agent)].concat()),
        ("usage", vec![usage::describe(events, agent.harness.options.prices)]),
    ];
    let mut text = String::from("Handoff");
    for (label, mut lines) in parts {
        if lines.len() > MAX_FILES {
            let more = lines.split_off(MAX_FILES).len();
            lines.push(format!("and {more} more"));
        }
        let body =
            if lines.is_empty() { "none".into() } else { lines.join(&format!("\n{:17}", "")) };
        text += &format!("\n  {label:<15}{body}");
    }
    text
}

/// The events since the current goal was set.
fn goal_events(events: &[Event]) -> &[Event] {
    let latest = events.iter().rposition(|event| matches!(event, Event::GoalSet(_)));
    &events[latest.unwrap_or(events.len())..]
}

fn outcome(events: &[Event]) -> String {
    let ended = events.iter().rev().find_map(|event| match event {
        Event::GoalStatus { status, reason } => Some(format!("goal {status}: {reason}")),
        Event::TurnEnd { reason } => Some(format!("the turn ended: {reason}")),
        _ => None,
    });
    ended.unwrap_or("nothing has run".into())
}

/// What `write`, `edit` and `merge_agent` changed, and what the checks saw change.
fn changed_files(agent: &Agent) -> Vec<String> {
    let mut paths = BTreeSet::new();
    let (mut tool, mut target) = ("", None);
    for event in agent.session.events() {
        match event {
            Event::ToolCall(call) => {
                let arguments = call.parse_arguments().ok();
                tool = &call.name;
                target = arguments.and_then(|all| Some(all.get("path")?.as_str()?.to_string()));
            }
            Event::ToolResult { is_error: false, text, .. } => match tool {
                "write" | "edit" => paths.extend(target.take().map(|path| plain(agent, &path))),
                "merge_agent" => paths.extend(text.lines().skip(1).map(String::from)),
                _ => {}
            },
            Event::GoalCheck(check) => paths.extend(check.changed_files.iter().cloned()),
            _ => {}
        }
    }
    paths.into_iter().collect()
}

/// One name for `a.rs`, `./a.rs` and its absolute path.
fn plain(agent: &Agent, path: &str) -> String {
    agent.workspace.relative(&agent.workspace.root.join(path)).display().to_string()
}

fn unmerged(agent: &Agent) -> Vec<String> {
    let list =
        ["branch", "--no-merged", "HEAD", "--format=unmerged: %(refname:short)", "harness/*"];
    let branches = git::text(&agent.workspace.root, &list, &Cancel::default());
    branches.unwrap_or_default().lines().map(String::from).collect()
}

/// The latest result of each check of the current goal.
fn verification(events: &[Event]) -> Vec<String> {
    let mut latest = BTreeMap::new();
    let mut is_stale = false;
    for event in goal_events(events) {
        match event {
            Event::GoalCheck(check) => {
                latest.insert(&check.command, check.as_ref());
                is_stale = false;
            }
            Event::ToolCall(_) => is_stale = !latest.is_empty(),
            _ => {}
        }
    }
    let line = |check: &&Check| {
        let word = if check.exit_code == Some(0) { "passed" } else { "FAILED" };
        format!("{word}: {} ({})", check.command, check.outcome)
    };
    let caveat = is_stale.then(|| "tools have run since".into());
    latest.values().map(line).chain(caveat).collect()
}

fn open_items(events: &[Event]) -> Vec<String> {
    let goal = goal::current(events).filter(|goal| goal.status != Status::Complete);
    let goal = goal.map(|goal| format!("goal: {}", display::headline(&goal.terms.text)));
    let tasks = tasks::current(events).iter().filter(|task| !task.is_completed());
    goal.into_iter().chain(tasks.map(|task| format!("[{}] {}", task.status, task.title))).collect()
}
