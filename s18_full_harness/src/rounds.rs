//! The loop around the turn. A round is a turn and then a test of the goal,
//! and it is the test, not the model, that ends the loop.

use std::collections::HashSet;

use crate::agent::Agent;
use crate::bus::{Next, TurnResult};
use crate::event::Event;
use crate::goal::{self, Goal, Status};
use crate::snapshot::Snapshot;
use crate::turn_end::TurnEnd;
use crate::{check, judge, steering, usage};

/// This many rounds in a row without a call that worked mean that more would not help.
const MAX_IDLE_ROUNDS: u32 = 3;
const STILL_AT_WORK: &str = "\nA job or a member is still at work, and the goal is tested as soon \
    as you end your turn. Wait with job_output or receive.";

pub enum Finding {
    Met(&'static str),
    /// What the model should be told.
    Unmet(String),
    Blocked(String),
}

pub fn pursue(agent: &mut Agent, _: &(), next: Next<TurnResult>) -> TurnResult {
    let Some(Goal { terms, mut rounds, .. }) = goal::active(agent.session.events()) else {
        return next(agent);
    };
    let mut files = Snapshot::take(&agent.workspace);
    let mut idle_rounds = 0;
    let first_event = agent.session.events().len();
    // One that was typed before now was not meant for these rounds.
    steering::take_pause();
    let (status, reason, outcome) = loop {
        agent.record(Event::GoalRound {})?;
        rounds += 1;
        let finding = match next(agent) {
            Ok(end @ (TurnEnd::Cancelled | TurnEnd::Interrupted)) => {
                break (Status::Paused, end.name().into(), Ok(end));
            }
            Err(error) => break (Status::Paused, "the turn failed".into(), Err(error)),
            Ok(_) if terms.checks.is_empty() => judge::ask(agent, &terms.text),
            Ok(_) => check::run_all(agent, &terms.checks, &mut files)?,
        };
        idle_rounds = if did_something(agent.session.events()) { 0 } else { idle_rounds + 1 };
        let reason = match finding {
            _ if agent.cancel.is_cancelled() => {
                // As after a cancelled turn, a message that was typed meanwhile starts nothing.
                agent.claim_inbox()?;
                break (Status::Paused, "cancelled".into(), Ok(TurnEnd::Cancelled));
            }
            Finding::Met(how) => break (Status::Complete, how.into(), Ok(TurnEnd::NaturalStop)),
            Finding::Blocked(why) => why,
            Finding::Unmet(_) if rounds >= terms.max_rounds => "the rounds ran out".into(),
            Finding::Unmet(_) if idle_rounds >= MAX_IDLE_ROUNDS => "no progress".into(),
            Finding::Unmet(_) if steering::take_pause() => {
                break (Status::Paused, "by the user".into(), Ok(TurnEnd::Interrupted));
            }
            Finding::Unmet(mut news) => {
                if has_work_running(&agent.session.events()[first_event..]) {
                    news += STILL_AT_WORK;
                }
                agent.inbox.say("goal", &terms.message(&news));
                continue;
            }
        };
        break (Status::Blocked, reason, Ok(TurnEnd::GoalNotMet));
    };
    goal::change(agent, status, &reason)?;
    outcome
}

fn did_something(events: &[Event]) -> bool {
    usage::last_turn(events)
        .iter()
        .any(|event| matches!(event, Event::ToolResult { is_error: false, .. }))
}

/// Counts the jobs and members that began in `events`, but not a member woken by mail.
fn has_work_running(events: &[Event]) -> bool {
    let mut running = HashSet::new();
    for event in events {
        match event {
            Event::JobStart { id, .. } => running.insert(format!("job {id}")),
            Event::JobEnd { id, .. } => running.remove(&format!("job {id}")),
            Event::SubagentStart { name, .. } => running.insert(name.clone()),
            Event::SubagentEnd { name, .. } => running.remove(name),
            _ => false,
        };
    }
    !running.is_empty()
}
