//! The loop around the turn. A round is a turn and then a test of the goal,
//! and it is the test, not the model, that ends the loop.

use crate::agent::Agent;
use crate::agent::bus::{Next, TurnResult};
use crate::agent::turn_end::{self, TurnEnd};
use crate::features::goal::{self, Goal, checks, judge};
use crate::session::event::Event;
use crate::session::records::GoalStatus;
use crate::session::{latest, recovery};
use crate::workspace::stamps::Stamps;

/// This many rounds in a row without a call that worked mean that more would not help.
const MAX_IDLE_ROUNDS: u32 = 3;
const STILL_AT_WORK: &str = "\nA job or a member is still at work, and the goal is tested as soon \
    as you end your turn. Wait with job_output or receive.";
const NOT_MET: TurnEnd = TurnEnd::Stopped {
    reason: "goal-not-met",
    advice: "the goal was not met; /goal resume gives it more rounds",
};

/// What a test of the goal found.
pub enum Finding {
    Met(&'static str),
    /// What the model should be told.
    Unmet(String),
    Blocked(String),
}

pub fn pursue(agent: &mut Agent, next: Next<TurnResult>) -> TurnResult {
    let Some(mut goal) = Goal::current(agent.events()).filter(Goal::is_pursued) else {
        return next(agent);
    };
    let mut files = Stamps::take(agent.workspace().root());
    let mut idle_rounds = 0;
    let first_event = agent.events().len();
    // A pause that was typed before now was not meant for these rounds.
    agent.inbox().take_pause();
    loop {
        agent.record(Event::GoalRound {})?;
        goal.rounds += 1;
        let outcome = next(agent);
        match outcome {
            Ok(TurnEnd::Cancelled | TurnEnd::Interrupted | TurnEnd::MaxCost) => {
                return end(agent, GoalStatus::Paused, turn_end::reason(&outcome), outcome);
            }
            Err(_) => return end(agent, GoalStatus::Paused, "the turn failed", outcome),
            Ok(_) => {}
        }
        let finding = if goal.terms.checks.is_empty() {
            judge::ask(agent, &goal.terms.text)
        } else {
            checks::run_all(agent, &goal.terms, &mut files)?
        };
        if agent.cancel().is_cancelled() {
            // As after a cancelled turn, a message that was typed meanwhile starts nothing.
            agent.claim_inbox()?;
            return end(agent, GoalStatus::Paused, "cancelled", Ok(TurnEnd::Cancelled));
        }
        let mut lacking = match finding {
            Finding::Met(how) => {
                return end(agent, GoalStatus::Complete, how, Ok(TurnEnd::NaturalStop));
            }
            Finding::Blocked(why) => return end(agent, GoalStatus::Blocked, &why, Ok(NOT_MET)),
            Finding::Unmet(lacking) => lacking,
        };
        idle_rounds = if did_something(agent.events()) { 0 } else { idle_rounds + 1 };
        if goal.rounds >= goal.terms.max_rounds {
            return end(agent, GoalStatus::Blocked, "the rounds ran out", Ok(NOT_MET));
        } else if idle_rounds >= MAX_IDLE_ROUNDS {
            return end(agent, GoalStatus::Blocked, "no progress", Ok(NOT_MET));
        } else if agent.inbox().take_pause() {
            return end(agent, GoalStatus::Paused, "by the user", Ok(TurnEnd::Interrupted));
        }
        if has_work_running(&agent.events()[first_event..]) {
            lacking += STILL_AT_WORK;
        }
        goal::tell(agent, &goal.terms, &lacking);
    }
}

fn end(agent: &mut Agent, status: GoalStatus, reason: &str, outcome: TurnResult) -> TurnResult {
    goal::change(agent, status, reason)?;
    outcome
}

fn did_something(events: &[Event]) -> bool {
    let turn = latest::turn(events);
    turn.iter().any(|event| matches!(event, Event::ToolResult { is_error: false, .. }))
}

/// Counts the jobs and members that began in `events`, but not a member woken by mail.
fn has_work_running(events: &[Event]) -> bool {
    let open = recovery::still_open(events);
    open.iter().any(|start| matches!(start, Event::JobStart { .. } | Event::SubagentStart { .. }))
}
