//! When the window fills, a summary takes the place of the older steps in what
//! the model sees. The log keeps everything.

use std::collections::BTreeMap;

use harness_llm::ErrorKind;

use crate::agent::Agent;
use crate::bus::{Next, RequestResult};
use crate::error::Error;
use crate::event::{Event, Summary};
use crate::scope::Scope;
use crate::{context, projection, summariser, ui, usage};

const TRIGGER_PERCENT: usize = 75;
/// After this many failed summaries in a turn, only an overflow tries another.
const MAX_FAILURES: usize = 2;

#[derive(Clone, Copy, PartialEq)]
pub enum Keep {
    RecentSteps,
    NoSteps,
}

pub fn install(scope: &mut Scope) -> Result<(), String> {
    scope.command("compact", "summarise the conversation so far", Box::new(command))?;
    scope.around_request(10, Box::new(within_window))
}

/// Calls the model, making room first if the window is nearly full, or afterwards if it overflowed.
fn within_window(agent: &mut Agent, _: &(), call_model: Next<RequestResult>) -> RequestResult {
    if context::percent_used(agent) >= TRIGGER_PERCENT && failures(agent) < MAX_FAILURES {
        match compact(agent, Keep::RecentSteps) {
            Err(Error::Model(error)) if error.kind != ErrorKind::Cancelled => {
                ui::warn(&format!("the history stays as it is, since its summary failed: {error}"));
            }
            outcome => _ = outcome?,
        }
    }
    match call_model(agent) {
        // One more try, with the least that can be sent. A loop here might never end.
        Err(error) if error.is_overflow() && compact(agent, Keep::NoSteps)? => call_model(agent),
        outcome => outcome,
    }
}

fn failures(agent: &Agent) -> usize {
    let failed = |event: &&Event| matches!(event, Event::CompactionEnd { error: Some(_) });
    usage::last_turn(agent.session.events()).iter().filter(failed).count()
}

/// `/compact`
fn command(agent: &mut Agent, _: &str) -> Result<(), Error> {
    match compact(agent, Keep::NoSteps) {
        Ok(false) => ui::line("There is nothing to compact."),
        Err(Error::Model(_)) if agent.cancel.is_cancelled() => {
            // As after a cancelled turn, a message that was typed meanwhile starts nothing.
            agent.claim_inbox()?;
            ui::line("Nothing was compacted.");
        }
        outcome => _ = outcome?,
    }
    agent.session.sync()
}

/// Returns whether there was anything to summarise.
pub fn compact(agent: &mut Agent, keep: Keep) -> Result<bool, Error> {
    let window_bytes = agent.harness.options.context_window * context::BYTES_PER_TOKEN;
    let events = agent.session.events();
    let from =
        projection::latest_summary(events).map_or(0, |summary| summary.through.min(events.len()));
    let through = cut(events, from, window_bytes, keep);
    let live = live_requests(events, through);
    if (from..through)
        .all(|position| context::weight(&events[position]) == 0 || live.contains_key(&position))
    {
        return Ok(false);
    }
    let shadowed = projection::derive_until(events, through);
    let text = summariser::summarise(agent, &shadowed, window_bytes)?;
    agent.record(Event::CompactionSummary(Summary {
        text,
        through,
        kept: live.into_values().collect(),
    }))?;
    agent.record(Event::CompactionEnd { error: None })?;
    Ok(true)
}

/// How many events to shadow. No call is open at a step's end, nor at the end of the log.
fn cut(events: &[Event], from: usize, window_bytes: usize, keep: Keep) -> usize {
    let mut cut = events.len();
    // The model has not seen the latest results yet, so their step gets more room than the rest.
    let (room_for_latest, room_for_more) = (window_bytes / 2, window_bytes / 5);
    let (mut bytes_in_view, mut has_reply, mut is_past_latest) = (0, false, false);
    for (position, event) in events.iter().enumerate().skip(from).rev() {
        if let Event::StepEnd {} = event {
            cut = position + 1;
            is_past_latest = has_reply;
            if keep == Keep::NoSteps {
                return cut;
            }
        }
        has_reply |= matches!(event, Event::AssistantMessage(_));
        bytes_in_view += context::weight(event);
        if bytes_in_view > if is_past_latest { room_for_more } else { room_for_latest } {
            return cut;
        }
    }
    // If that step is all there is, cutting it would hide results that were never read.
    let has_results = events[from..].iter().any(|event| matches!(event, Event::ToolResult { .. }));
    if has_results && !is_past_latest { from } else { cut }
}

/// What was asked in the turn under way, by position, as far as the cut would hide it.
fn live_requests(events: &[Event], through: usize) -> BTreeMap<usize, String> {
    let mut live = BTreeMap::new();
    for (position, event) in events.iter().enumerate().rev() {
        match event {
            Event::TurnStart {} => return live,
            // A finished request, kept word for word, would lure the model back to it.
            Event::TurnEnd { .. } => break,
            Event::UserMessage { source, text } if position < through && is_request(source) => {
                live.insert(position, text.clone());
            }
            _ => {}
        }
    }
    BTreeMap::new()
}

fn is_request(source: &str) -> bool {
    matches!(source, "user" | "parent" | "goal")
}

/// Whether a summary has just been made, and `source` has not spoken since.
pub fn needs_reminder(events: &[Event], source: &str) -> bool {
    for event in events.iter().rev() {
        match event {
            Event::CompactionSummary(_) => return true,
            Event::AssistantMessage(_) => break,
            Event::UserMessage { source: speaker, .. } if speaker == source => break,
            _ => {}
        }
    }
    false
}
