//! When the window fills, a summary takes the place of the older steps in what
//! the model sees. The log keeps everything.

use std::collections::BTreeMap;
use std::sync::Arc;

use harness_llm::ErrorKind;

use crate::agent::Agent;
use crate::agent::bus::{Next, RequestResult};
use crate::context::{summariser, window};
use crate::plugin::scope::Scope;
use crate::plumbing::error::Error;
use crate::plumbing::ui;
use crate::session::event::Event;
use crate::session::records::{Source, Summary};
use crate::session::{latest, projection};
use crate::wiring::order;

const TRIGGER_PERCENT: usize = 75;
/// After this many failed summaries in a turn, only an overflow tries another.
const MAX_FAILURES: usize = 2;

#[derive(Clone, Copy, PartialEq)]
pub enum Keep {
    RecentSteps,
    NoSteps,
}

pub fn install(scope: &mut Scope) -> Result<(), String> {
    let help = "summarise the conversation so far";
    scope.add_command("compact", help, Arc::new(|agent, _| command(agent)))?;
    scope.around_request(order::COMPACTION, Arc::new(within_window))
}

/// Calls the model, making room first if the window is nearly full, or afterwards if it overflowed.
fn within_window(agent: &mut Agent, call_model: Next<RequestResult>) -> RequestResult {
    if window::percent_used(agent) >= TRIGGER_PERCENT && failures(agent) < MAX_FAILURES {
        match compact(agent, Keep::RecentSteps) {
            Ok(_) => {}
            Err(Error::Model(error)) if error.kind != ErrorKind::Cancelled => {
                ui::warn(&format!("the history stays as it is, since its summary failed: {error}"));
            }
            Err(error) => return Err(error),
        }
    }
    let outcome = call_model(agent);
    if !outcome.as_ref().is_err_and(Error::is_overflow) {
        return outcome;
    }
    // One more try, with the least that can be sent. A loop here might never end.
    let made_room = compact(agent, Keep::NoSteps)?;
    if made_room { call_model(agent) } else { outcome }
}

/// Returns whether there was anything to summarise.
pub fn compact(agent: &mut Agent, keep: Keep) -> Result<bool, Error> {
    let events = agent.events();
    let from = match latest::summary(events) {
        Some(summary) => summary.through.min(events.len()),
        None => 0,
    };
    let through = cut(events, from, window::size_in_bytes(agent), keep);
    let requests = open_requests(events, through);
    let would_go = |position: usize| {
        window::weight(&events[position]) > 0 && !requests.contains_key(&position)
    };
    if !(from..through).any(would_go) {
        return Ok(false);
    }
    let older = projection::derive_until(events, through);
    let text = summariser::summarise(agent, &older)?;
    let kept = requests.into_values().collect();
    agent.record(Event::CompactionSummary(Summary { text, through, kept }))?;
    agent.record(Event::CompactionEnd { error: None })?;
    Ok(true)
}

/// How many events the summary will stand for. No call is open at a step's end, nor at the end of the log.
fn cut(events: &[Event], from: usize, window_bytes: usize, keep: Keep) -> usize {
    let mut cut = events.len();
    let mut kept_bytes = 0;
    let mut has_reply = false;
    let mut is_past_latest_step = false;
    for position in (from..events.len()).rev() {
        let event = &events[position];
        if let Event::StepEnd {} = event {
            cut = position + 1;
            is_past_latest_step = has_reply;
            if keep == Keep::NoSteps {
                return cut;
            }
        }
        if let Event::AssistantMessage(_) = event {
            has_reply = true;
        }
        kept_bytes += window::weight(event);
        // The model has not seen the latest results yet, so their step gets more room than the rest.
        let room = if is_past_latest_step { window_bytes / 5 } else { window_bytes / 2 };
        if kept_bytes > room {
            return cut;
        }
    }
    // If that step is all there is, cutting it would hide results that were never read.
    let has_results = events[from..].iter().any(|event| matches!(event, Event::ToolResult { .. }));
    if has_results && !is_past_latest_step { from } else { cut }
}

/// What was asked in the turn under way, by position, as far as the cut would hide it.
fn open_requests(events: &[Event], through: usize) -> BTreeMap<usize, String> {
    let mut requests = BTreeMap::new();
    for (position, event) in events.iter().enumerate().rev() {
        match event {
            Event::TurnStart {} => return requests,
            // A finished request, kept word for word, would lure the model back to it.
            Event::TurnEnd { .. } => break,
            Event::UserMessage { source: Source::User | Source::Parent | Source::Goal, text }
                if position < through =>
            {
                requests.insert(position, text.clone());
            }
            _ => {}
        }
    }
    BTreeMap::new()
}

fn failures(agent: &Agent) -> usize {
    let turn = latest::turn(agent.events());
    turn.iter().filter(|event| matches!(event, Event::CompactionEnd { error: Some(_) })).count()
}

/// `/compact`
pub fn command(agent: &mut Agent) -> Result<(), Error> {
    match compact(agent, Keep::NoSteps) {
        Ok(true) => {}
        Ok(false) => ui::line("There is nothing to compact."),
        Err(Error::Model(_)) if agent.cancel().is_cancelled() => {
            // As after a cancelled turn, a message that was typed meanwhile starts nothing.
            agent.claim_inbox()?;
            ui::line("Nothing was compacted.");
        }
        Err(error) => return Err(error),
    }
    agent.session().sync()
}
