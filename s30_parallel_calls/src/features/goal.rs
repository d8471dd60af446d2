//! A goal: what the person wants to be true, kept in the log until it is.

pub mod checks;
pub mod control;
pub mod judge;
pub mod rounds;

use crate::agent::Agent;
use crate::features::goal::control::GoalConfig;
use crate::flags::Flag;
use crate::os::error::Error;
use crate::plugin::Plugin;
use crate::plugin::feature::{Feature, Start};
use crate::session::event::Event;
use crate::session::latest;
use crate::session::records::{GoalStatus, Source, Terms};
use crate::settings::json_file::Kind;
use crate::settings::keys::Key;

pub const FEATURE: Feature = Feature::new().with_plugins(plugins).with_flags(FLAGS).with_keys(KEYS);

const FLAGS: &[Flag] = &[
    Flag::new("--goal TEXT", "work in rounds until this is met, then exit").in_place_of_a_task(),
    Flag::new("--check COMMAND", "the goal is met when this passes")
        .repeatable()
        .not_with(&["--plan", "--dry-run"]),
    Flag::new("--max-rounds N", "the most rounds for a goal (default: 5)"),
];

const KEYS: &[Key] = &[
    Key::new("check", Kind::List).restricting_if(|_| true),
    Key::new("max-rounds", Kind::Number).restricting_if(|_| true),
];

fn plugins(start: &Start) -> Result<Vec<Plugin>, Error> {
    Ok(vec![
        Plugin::with("goal", GoalConfig::from_flags(start.flags)?, control::install)
            .loaded_if(true)
            .needing("shell")
            .needing("files")
            .needing("secrets"),
    ])
}

pub struct Goal {
    pub terms: Terms,
    pub status: GoalStatus,
    pub reason: String,
    /// Counted from when a person last made it active.
    pub rounds: u32,
    /// Whether an earlier process left it, and no person has asked this one to pursue it.
    pub is_inherited: bool,
}

impl Goal {
    /// The goal as the events leave it.
    pub fn current(events: &[Event]) -> Option<Goal> {
        let events = latest::goal(events);
        let Some(Event::GoalSet(terms)) = events.first() else { return None };
        let mut goal = Goal {
            terms: terms.clone(),
            status: GoalStatus::Active,
            reason: String::new(),
            rounds: 0,
            is_inherited: false,
        };
        for event in events {
            match event {
                Event::GoalRound {} => goal.rounds += 1,
                Event::GoalStatus { status, reason } => {
                    goal.status = *status;
                    goal.reason = reason.clone();
                    if *status == GoalStatus::Active {
                        goal.rounds = 0;
                        goal.is_inherited = false;
                    }
                }
                Event::EndSeed { .. } => goal.is_inherited = true,
                _ => {}
            }
        }
        Some(goal)
    }

    fn is_pursued(&self) -> bool {
        self.status == GoalStatus::Active && !self.is_inherited
    }

    fn describe(&self) -> String {
        let mut text = format!("goal: {}\n{}", self.terms.text, self.status);
        if self.status == GoalStatus::Active && self.is_inherited {
            text += " (but waiting for /goal resume)";
        } else if !self.reason.is_empty() {
            text += &format!(" ({})", self.reason);
        }
        text += &format!(", {} of {} rounds used", self.rounds, self.terms.max_rounds);
        for check in &self.terms.checks {
            text += &format!("\ncheck: {check}");
        }
        text
    }
}

/// Each round states the goal again, since a compaction may have taken the last one.
fn tell(agent: &Agent, terms: &Terms, standing: &str) {
    let mut text = format!("Goal: {}", terms.text);
    for check in &terms.checks {
        text += &format!("\nThis command must pass: {check}");
    }
    agent.inbox().say(Source::Goal, &format!("{text}\n\n{standing}"));
}

fn change(agent: &mut Agent, status: GoalStatus, reason: &str) -> Result<(), Error> {
    agent.record(Event::GoalStatus { status, reason: reason.into() })?;
    agent.session().sync()
}
