//! `/back`: the model no longer sees the last turn. The log keeps it.

use crate::agent::Agent;
use crate::conversation::tell;
use crate::features::checkpoints::history::{self, Checkpoint};
use crate::features::checkpoints::{Checkpoints, rewind};
use crate::os::error::Error;
use crate::os::text;
use crate::plugin::feature::Confirm;
use crate::session::event::Event;
use crate::session::records::Source;
use crate::session::{edits, latest};

const FILES_STAY: &str = "Some files have changed since you saw them. Read before you rely on one.";

pub fn run(agent: &mut Agent, confirm: &Confirm) -> Result<(), Error> {
    let events = agent.events();
    let Some((start, request)) = last_request(events) else {
        tell::line("There is no turn to take back.");
        return Ok(());
    };
    if events[start..].iter().any(|event| matches!(event, Event::CompactionSummary(_))) {
        let remedy = "start again with --fork and --at, from a step before it";
        tell::warn(&format!("that turn is part of a summary, and cannot be taken out; {remedy}"));
        return Ok(());
    }
    // What came after the turn, such as the notice of a rewind, is still true.
    let is_end = |event: &Event| matches!(event, Event::TurnEnd { .. });
    let mut last = events.iter().rposition(is_end).map_or(events.len(), |position| position + 1);

    let files = offer_rewind(agent, start, confirm);
    if files == Files::Rewound {
        last = agent.events().len();
    }
    agent.record(Event::ContextBack { first: start + 1, last })?;
    // The model no longer knows what it read or wrote in that turn.
    agent.workspace_mut().mark_all_unread();
    if files == Files::Kept {
        agent.record(Event::message(Source::Rewind, FILES_STAY))?;
    }
    tell::line(&format!("Took back \"{request}\". The log still has it."));
    agent.session().sync()
}

/// Where the person's words begin in the last turn that has any, and their first line.
fn last_request(events: &[Event]) -> Option<(usize, String)> {
    let taken_back = edits::taken_back(events);
    let mut found = None;
    for (position, event) in events.iter().enumerate().rev() {
        match event {
            _ if taken_back.contains(&position) => {}
            Event::UserMessage { source: Source::User, text } => {
                found = Some((position, text::headline(text)));
            }
            // What was attached is logged just before the words.
            Event::UserImage(_) | Event::UserMessage { source: Source::Attachment, .. } => {
                found = found.map(|(_, request)| (position, request));
            }
            Event::TurnStart {} if found.is_some() => break,
            _ => {}
        }
    }
    found
}

#[derive(PartialEq)]
enum Files {
    NoneSaved,
    Kept,
    Rewound,
}

fn offer_rewind(agent: &mut Agent, start: usize, confirm: &Confirm) -> Files {
    let Ok(checkpoints) = agent.service::<Checkpoints>() else { return Files::NoneSaved };
    let all = history::all(&checkpoints, agent).unwrap_or_default();
    let is_its_own = |checkpoint: &Checkpoint| {
        checkpoint.position > start && is_in_a_remaining_turn(agent.events(), checkpoint.position)
    };
    let Some(position) = all.iter().position(is_its_own) else {
        return Files::NoneSaved;
    };
    let number = (position + 1).to_string();
    if confirm(agent, "Undo its changes to files too? (y = yes, n = no) ") != Some(true) {
        tell::line(&format!("Its changes to files stay. /rewind {number} undoes them."));
        return Files::Kept;
    }
    match rewind::run(&checkpoints, agent, &number) {
        Ok(()) => Files::Rewound,
        Err(why) => {
            tell::warn(&why);
            Files::Kept
        }
    }
}

/// A checkpoint may also be a rewind's, or that of a turn which was taken back with its files kept.
fn is_in_a_remaining_turn(events: &[Event], position: usize) -> bool {
    let turn = latest::turn(&events[..position]);
    let has_ended = turn.iter().any(|event| matches!(event, Event::TurnEnd { .. }));
    !has_ended && !edits::taken_back(events).contains(&position)
}
