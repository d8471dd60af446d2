//! A goal: what the person wants to be true, kept in the log until it is.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::agent::Agent;
use crate::cli::Options;
use crate::error::Error;
use crate::event::Event;
use crate::scope::Scope;
use crate::{rounds, ui};

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    Active,
    Paused,
    Blocked,
    Complete,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Terms {
    pub text: String,
    pub checks: Vec<String>,
    pub max_rounds: u32,
}

pub struct Goal {
    pub terms: Terms,
    pub status: Status,
    pub reason: String,
    /// Counted from when a person last made it active.
    pub rounds: u32,
    /// Whether a person has asked this process to pursue it. A stored goal spends nothing.
    pub is_armed: bool,
}

pub fn current(events: &[Event]) -> Option<Goal> {
    let mut goal = None;
    for event in events {
        match (event, &mut goal) {
            (Event::GoalSet(terms), _) => {
                let terms = terms.clone();
                goal = Some(Goal {
                    terms,
                    status: Status::Active,
                    reason: String::new(),
                    rounds: 0,
                    is_armed: true,
                });
            }
            (Event::EndSeed { .. }, Some(goal)) => goal.is_armed = false,
            (Event::GoalRound {}, Some(goal)) => goal.rounds += 1,
            (Event::GoalStatus { status, reason }, Some(goal)) => {
                (goal.status, goal.reason) = (*status, reason.clone());
                if *status == Status::Active {
                    (goal.rounds, goal.is_armed) = (0, true);
                }
            }
            _ => {}
        }
    }
    goal
}

pub fn active(events: &[Event]) -> Option<Goal> {
    current(events).filter(|goal| goal.status == Status::Active && goal.is_armed)
}

pub fn install(scope: &mut Scope) -> Result<(), String> {
    let help = "show the goal; /goal TEXT sets one; /goal pause and /goal resume";
    scope.command("goal", help, Box::new(command))?;
    scope.on_open(60, Box::new(open))?;
    scope.around_turn(30, Box::new(rounds::pursue))
}

fn open(agent: &mut Agent) -> Result<(), Error> {
    match (agent.harness.options.goal.clone(), current(agent.session.events())) {
        _ if agent.harness.options.only_reports() => {}
        (Some(text), _) => set(agent, &text)?,
        (None, Some(goal)) if goal.status == Status::Active => ui::note(&goal.describe()),
        (None, _) => {}
    }
    Ok(())
}

fn command(agent: &mut Agent, rest: &str) -> Result<(), Error> {
    match (rest, current(agent.session.events())) {
        ("" | "pause" | "resume", None) => ui::line("There is no goal. Set one with /goal TEXT."),
        ("", Some(goal)) => ui::line(&goal.describe()),
        ("pause" | "resume", Some(Goal { status: Status::Complete, .. })) => {
            ui::line("The goal is complete.")
        }
        ("pause", Some(Goal { status: Status::Paused, .. })) => {}
        ("pause", _) => change(agent, Status::Paused, "by the user")?,
        ("resume", Some(goal)) => {
            change(agent, Status::Active, "by the user")?;
            go_on(agent, &goal);
        }
        // Taken for a goal's text, a guess at how to stop would start spending instead.
        ("stop" | "cancel" | "clear", _) => ui::line("To stop a goal, type /goal pause."),
        (text, _) => set(agent, text)?,
    }
    Ok(())
}

fn set(agent: &mut Agent, text: &str) -> Result<(), Error> {
    let Options { checks, max_rounds, plan, dry_run, .. } = &agent.harness.options;
    let mut checks = checks.clone();
    // Giving the same goal again keeps its checks, if they can be run.
    if let Some(stored) = current(agent.session.events())
        && stored.terms.text == text
        && checks.is_empty()
        && !(*plan || *dry_run)
    {
        show_stored(&stored.terms);
        checks = stored.terms.checks;
    }
    let terms = Terms { text: text.into(), checks, max_rounds: max_rounds.unwrap_or(5) };
    let message = terms.message("Work on it.");
    agent.record(Event::GoalSet(terms))?;
    agent.inbox.say("goal", &message);
    Ok(())
}

fn go_on(agent: &Agent, goal: &Goal) {
    show_stored(&goal.terms);
    agent.inbox.say("goal", &goal.terms.message("Go on with it."));
}

/// The checks come from a file, and not from this command line, so they are shown first.
fn show_stored(terms: &Terms) {
    terms.checks.iter().for_each(|check| ui::note(&format!("stored check: {check}")));
}

pub fn change(agent: &mut Agent, status: Status, reason: &str) -> Result<(), Error> {
    agent.record(Event::GoalStatus { status, reason: reason.into() })?;
    agent.session.sync()
}

impl Terms {
    /// Each round states the goal again, since a compaction may have taken the last one.
    pub fn message(&self, news: &str) -> String {
        let checks = self.checks.iter().map(|check| format!("\nThis command must pass: {check}"));
        format!("Goal: {}{}\n\n{news}", self.text, checks.collect::<String>())
    }
}

impl Goal {
    pub fn describe(&self) -> String {
        let Terms { text, checks, max_rounds } = &self.terms;
        let reason =
            if self.reason.is_empty() { String::new() } else { format!(" ({})", self.reason) };
        let waits = self.status == Status::Active && !self.is_armed;
        let reason = if waits { " (but waiting for /goal resume)".into() } else { reason };
        let checks: String = checks.iter().map(|check| format!("\ncheck: {check}")).collect();
        format!(
            "goal: {text}\n{}{reason}, {} of {max_rounds} rounds used{checks}",
            self.status, self.rounds
        )
    }
}

impl fmt::Display for Status {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&format!("{self:?}").to_lowercase())
    }
}
