//! When the window fills, a summary takes the place of the older steps in what
//! the model sees. The log keeps everything.

pub mod overflow;
pub mod server_window;
pub mod summariser;

use std::sync::Once;

use harness_llm::{ErrorKind, Message};

use crate::agent::bus::{Next, RequestResult};
use crate::agent::{Agent, window};
use crate::conversation::tell;
use crate::features::prompt::report;
use crate::flags::Flag;
use crate::os::error::Error;
use crate::plugin::feature::{Feature, Start};
use crate::plugin::scope::Scope;
use crate::plugin::{Plugin, order};
use crate::session::event::Event;
use crate::session::records::{Source, Summary};
use crate::session::{latest, projection};
use crate::settings::json_file::Kind;
use crate::settings::keys::Key;

pub const FEATURE: Feature = Feature::new().with_plugins(plugins).with_flags(FLAGS).with_keys(KEYS);

const FLAGS: &[Flag] =
    &[Flag::new("--context-window TOKENS", "the size of the model's window (default: 128000)")];

const KEYS: &[Key] = &[Key::new("context-window", Kind::Number)];

fn plugins(_: &Start) -> Result<Vec<Plugin>, Error> {
    Ok(vec![Plugin::new("compaction", install)])
}

pub const TRIGGER_PERCENT: usize = 75;
/// A summary that left more than this would be followed by another in a step or two.
const TARGET_PERCENT: usize = 65;
/// After this many failed summaries in a turn, only an overflow tries another.
const MAX_FAILURES: usize = 2;

pub fn install(scope: &mut Scope) -> Result<(), String> {
    let help = "summarise the conversation so far; any words after it say what to keep";
    scope.add_command("compact", help, command)?;
    scope.around_request(order::COMPACTION, within_window)
}

/// Calls the model, making room first if the window is nearly full, or afterwards if it overflowed.
fn within_window(agent: &mut Agent, call_model: Next<RequestResult>) -> RequestResult {
    if window::percent_used(agent) >= TRIGGER_PERCENT {
        let through = cut(agent);
        try_to_compact(agent, through)?;
    }
    let mut outcome = call_model(agent);
    if outcome.as_ref().is_err_and(|error| overflow::is_likely(agent, error)) {
        // One more try, with the least that can be sent. A loop here might never end.
        if make_room(agent, step_start(agent.events()), 100)? {
            outcome = call_model(agent);
        }
    }
    let reply = outcome?;
    server_window::check(agent);
    limit_results(agent, reply.message.calls.len());
    Ok(reply)
}

/// The calls' results share what is free, with two parts to spare, so the model gets to read them.
fn limit_results(agent: &mut Agent, calls: usize) {
    let free_percent = 100 - window::percent_used(agent).min(TRIGGER_PERCENT);
    let free = agent.config().window_bytes() / 100 * free_percent;
    agent.workspace_mut().room = free / (calls + 2);
}

/// The request may fit as it is, so a summary that fails does not end the turn.
fn try_to_compact(agent: &mut Agent, through: usize) -> Result<(), Error> {
    if failures(agent) >= MAX_FAILURES {
        return Ok(());
    }
    // If the request does not fit at all, any summary that lets it is worth its price.
    let target = if window::percent_used(agent) < 100 { TARGET_PERCENT } else { 100 };
    match make_room(agent, through, target) {
        Ok(_) => Ok(()),
        Err(Error::Model(error)) if error.kind != ErrorKind::Cancelled => {
            tell::warn(&format!("the history stays as it is, since its summary failed: {error}"));
            Ok(())
        }
        Err(error) => Err(error),
    }
}

/// Compacts, but only if that would leave the window under `target` percent full.
fn make_room(agent: &mut Agent, through: usize, target: usize) -> Result<bool, Error> {
    let events = agent.events();
    let mut staying = asked_this_turn(agent, through).into_iter().map(Message::User).collect();
    for event in &events[through..] {
        projection::project(event, &mut staying);
    }
    staying.iter_mut().for_each(Message::drop_signed_reasoning);
    let after = window::measure(agent, &staying) + window::share(agent);
    if after * 100 / agent.config().window_bytes() < target {
        return compact(agent, through, "");
    }
    static WARNING: Once = Once::new();
    let advice = "a summary would not make enough room; raise --context-window if you can";
    WARNING.call_once(|| tell::warn(&format!("{advice}\n{}", report::report(agent))));
    Ok(false)
}

/// Summarises the first `through` events. Returns false if there is nothing new in them.
fn compact(agent: &mut Agent, through: usize, focus: &str) -> Result<bool, Error> {
    let events = agent.events();
    let older = projection::derive_until(events, through);
    let kept = asked_this_turn(agent, through);
    if older.len() <= kept.len() + usize::from(latest::summary(events).is_some()) {
        return Ok(false);
    }
    let text = summariser::summarise(agent, &older, focus)?;
    agent.record(Event::CompactionSummary(Summary { text, through, kept }))?;
    agent.record(Event::CompactionEnd { error: None })?;
    Ok(true)
}

/// How many events a summary should stand for. It falls between steps, where no call is open.
fn cut(agent: &Agent) -> usize {
    let events = agent.events();
    let summarised = latest::summary(events).map_or(0, |summary| summary.through);
    let recent = recent_steps_start(events, summarised, window::share(agent));
    recent.min(unread_step_start(events)).max(summarised).min(events.len())
}

/// Where the latest steps begin that fit into `room` bytes together. They stay word for word.
fn recent_steps_start(events: &[Event], summarised: usize, room: usize) -> usize {
    let mut start = events.len();
    let mut bytes = 0;
    for position in (summarised..events.len()).rev() {
        bytes += window::weight(&events[position]);
        if bytes > room {
            break;
        }
        match events[position] {
            Event::StepEnd {} => start = position + 1,
            // Stop at a refusal too. Cut off from it, the refused text would reach the summariser.
            Event::RequestRefused {} => break,
            _ => {}
        }
    }
    start
}

/// Where the step begins that holds what the model has not read yet. It stays, however large.
fn unread_step_start(events: &[Event]) -> usize {
    let is_answer =
        |event: &Event| matches!(event, Event::AssistantMessage(_) | Event::RequestRefused {});
    let last = events.iter().rposition(is_answer).unwrap_or(0);
    match &events[last] {
        Event::AssistantMessage(said) if !said.calls.is_empty() => step_start(&events[..last]),
        _ => step_start(events),
    }
}

fn step_start(events: &[Event]) -> usize {
    events.iter().rposition(|event| matches!(event, Event::StepStart {})).unwrap_or(0)
}

/// Only what the cut would hide. An older task, kept word for word, would lure the model back to it.
fn asked_this_turn(agent: &Agent, through: usize) -> Vec<String> {
    let events = agent.events();
    let mut room = window::share(agent);
    let start = events.len() - latest::turn(events).len();
    let mut asked = Vec::new();
    for event in events.get(start..through).unwrap_or_default() {
        match event {
            Event::TurnEnd { .. } => return Vec::new(),
            Event::UserMessage { source: Source::User | Source::Parent | Source::Goal, text } => {
                asked.push(text.clone())
            }
            // A saved prompt is the task itself. A long file can be read again.
            Event::UserMessage { source: Source::Attachment, text } if text.len() <= room => {
                room -= text.len();
                asked.push(text.clone())
            }
            _ => {}
        }
    }
    asked
}

fn failures(agent: &Agent) -> usize {
    let turn = latest::turn(agent.events());
    turn.iter().filter(|event| matches!(event, Event::CompactionEnd { error: Some(_) })).count()
}

/// `/compact`
pub fn command(agent: &mut Agent, focus: &str) -> Result<(), Error> {
    match compact(agent, agent.events().len(), focus) {
        Ok(true) => {}
        Ok(false) => tell::line("There is nothing to compact."),
        Err(Error::Model(_)) if agent.cancel().is_cancelled() => {
            // As after a cancelled turn, a message that was typed meanwhile starts nothing.
            agent.claim_inbox()?;
            tell::line("Nothing was compacted.");
        }
        Err(error) => return Err(error),
    }
    agent.session().sync()
}
