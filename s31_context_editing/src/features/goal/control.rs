//! How the person sets, pauses and resumes a goal: by flags at the start, or by `/goal`.

use crate::agent::Agent;
use crate::conversation::tell;
use crate::features::goal::{self, Goal, rounds};
use crate::flags::{Flags, TASK};
use crate::os::error::Error;
use crate::plugin::order;
use crate::plugin::scope::Scope;
use crate::session::event::Event;
use crate::session::records::{GoalStatus, Terms};
use crate::workspace::seams::Isolation;

#[derive(Clone)]
pub struct GoalConfig {
    /// A goal to set at the start.
    pub text: Option<String>,
    pub checks: Vec<String>,
    pub max_rounds: u32,
}

impl GoalConfig {
    pub fn from_flags(flags: &Flags) -> Result<GoalConfig, Error> {
        let (text, checks) = (flags.value("--goal"), flags.values("--check"));
        // Refuse an empty check, since an empty command always passes.
        if text.iter().chain(&checks).any(|text| text.trim().is_empty()) {
            return Err(Error::Usage("--goal and --check cannot be empty".into()));
        }
        // In a new conversation they wait for `/goal TEXT`.
        let is_new_conversation =
            ![TASK, "--resume", "--continue", "--fork"].iter().any(|flag| flags.has(flag));
        let has_terms = flags.has("--check") || flags.has("--max-rounds");
        if has_terms && text.is_none() && !is_new_conversation {
            return Err(Error::Usage("--check and --max-rounds need --goal".into()));
        }
        Ok(GoalConfig { text, checks, max_rounds: flags.number("--max-rounds")?.unwrap_or(5) })
    }
}

pub fn install(scope: &mut Scope, config: GoalConfig) -> Result<(), String> {
    let help = "show the goal; /goal TEXT sets one; /goal pause and /goal resume";
    let copy = config.clone();
    scope.add_command("goal", help, move |agent, rest| command(agent, &copy, rest))?;
    scope.on_open(order::STORED_GOAL, move |agent| open(agent, &config))?;
    scope.around_turn(order::GOAL, rounds::pursue)
}

fn open(agent: &mut Agent, config: &GoalConfig) -> Result<(), Error> {
    if !agent.session().is_saved() {
        return Ok(());
    }
    if let Some(text) = &config.text {
        return set(agent, config, text);
    }
    if let Some(goal) = Goal::current(agent.events())
        && goal.status == GoalStatus::Active
    {
        tell::note(&goal.describe());
    }
    Ok(())
}

fn command(agent: &mut Agent, config: &GoalConfig, rest: &str) -> Result<(), Error> {
    if is_a_wrong_control(rest) {
        tell::line("To stop a goal, type /goal pause. To go on, type /goal resume.");
        return Ok(());
    }

    /// Such as `stop` or `pause it`. Taken for a goal's text, it would start spending instead.
    fn is_a_wrong_control(rest: &str) -> bool {
        let words: Vec<&str> = rest.split_whitespace().collect();
        match words[..] {
            [word] => ["stop", "cancel", "clear"].contains(&word),
            [word, _] => ["stop", "cancel", "clear", "pause", "resume"].contains(&word),
            _ => false,
        }
    }
    if !["", "pause", "resume"].contains(&rest) {
        return set(agent, config, rest);
    }
    let Some(goal) = Goal::current(agent.events()) else {
        tell::line("There is no goal. Set one with /goal TEXT.");
        return Ok(());
    };
    if rest.is_empty() {
        tell::line(&goal.describe());
    } else if goal.status == GoalStatus::Complete {
        tell::line("The goal is complete.");
    } else if rest == "resume" {
        goal::change(agent, GoalStatus::Active, "by the user")?;
        go_on(agent, &goal.terms);
    } else if goal.status != GoalStatus::Paused {
        goal::change(agent, GoalStatus::Paused, "by the user")?;
    }
    Ok(())
}

fn set(agent: &mut Agent, config: &GoalConfig, text: &str) -> Result<(), Error> {
    let mut terms =
        Terms { text: text.into(), checks: config.checks.clone(), max_rounds: config.max_rounds };
    let can_run =
        !agent.config().is_plan && agent.workspace().isolation() != Some(Isolation::DryRun);
    // Giving the same goal again keeps its checks.
    if let Some(stored) = Goal::current(agent.events())
        && stored.terms.text == text
        && terms.checks.is_empty()
        && can_run
    {
        show_stored(&stored.terms);
        terms.checks = stored.terms.checks;
    }
    agent.record(Event::GoalSet(terms.clone()))?;
    goal::tell(agent, &terms, "Work on it.");
    Ok(())
}

fn go_on(agent: &Agent, terms: &Terms) {
    show_stored(terms);
    goal::tell(agent, terms, "Go on with it.");
}

/// The checks come from a file, and not from this command line, so they are shown first.
fn show_stored(terms: &Terms) {
    for check in &terms.checks {
        tell::note(&format!("stored check: {check}"));
    }
}
