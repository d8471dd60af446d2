//! Tells the person what a rewind would undo, and what it would not.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use crate::agent::Agent;
use crate::conversation::tell;
use crate::features::checkpoints::store::snapshot::{self, Reasons};
use crate::features::checkpoints::{Checkpoints, history};
use crate::secrets::Secrets;
use crate::session::event::Event;

const MAX_CHECKPOINTS: usize = 20;
const MAX_NAMES: usize = 10;
const MAX_LEFT_OUT: usize = 50;

pub fn list(checkpoints: &Checkpoints, agent: &mut Agent, _: &str) -> Result<(), String> {
    let all = history::all(checkpoints, agent)?;
    if all.is_empty() {
        tell::line("No turn of this session has changed a file that checkpoints hold.");
    }
    for (position, checkpoint) in
        all.iter().enumerate().skip(all.len().saturating_sub(MAX_CHECKPOINTS))
    {
        let changed = match checkpoint.snapshots(&checkpoints.store) {
            Ok((before, after)) => names(&checkpoint.changed(&before, &after)),
            Err(why) => why,
        };
        tell::line(&format!("{:>3}  {}\n       {changed}", position + 1, checkpoint.label));
    }
    Ok(())
}

pub fn diff(checkpoints: &Checkpoints, agent: &mut Agent, typed: &str) -> Result<(), String> {
    let store = &checkpoints.store;
    let all = history::all(checkpoints, agent)?;
    let checkpoint = &all[history::choose(&all, typed, store)?];
    let (before, after) = checkpoint.snapshots(store)?;
    let mut changed = checkpoint.changed(&before, &after);
    tell::line(&format!("\"{}\" changed {}", checkpoint.label, names(&changed)));
    let mut diff = String::new();
    for (path, snapshot) in &checkpoint.files {
        diff +=
            &store.diff(snapshot, &checkpoint.after, &changed.take(path).into_iter().collect())?;
    }
    diff += &store.diff(&checkpoint.before, &checkpoint.after, &changed)?;
    tell::diff(&agent.service::<Secrets>()?.redact(diff));
    Ok(())
}

/// Says what a snapshot left out, unless the one before did so too. Gives the whole list, for the log.
pub fn announce(agent: &Agent, mut reasons: Reasons) -> Vec<String> {
    reasons.retain(|path, _| {
        !Path::new(path).starts_with(".harness") && !Path::new(path).ends_with(".git")
    });
    let all: Vec<String> =
        reasons.iter().take(MAX_LEFT_OUT).map(|(path, why)| format!("{path} ({why})")).collect();
    let mut unsaid = all.clone();
    for event in agent.events().iter().rev() {
        if let Event::CheckpointStart { left_out, .. } = event {
            unsaid.retain(|path| !left_out.contains(path));
            break;
        }
    }
    if !unsaid.is_empty() && !agent.config().is_one_shot {
        tell::note(&format!("/rewind will not restore {}", some_of(unsaid)));
    }
    all
}

pub fn names(paths: &BTreeSet<PathBuf>) -> String {
    some_of(paths.iter().map(|path| snapshot::name_of(path)).collect())
}

pub fn with_reasons(reasons: &Reasons) -> String {
    some_of(reasons.iter().map(|(path, why)| format!("{path} ({why})")).collect())
}

pub fn some_of(mut names: Vec<String>) -> String {
    if names.is_empty() {
        return "no file that checkpoints hold".into();
    }
    if names.len() > MAX_NAMES {
        let more = names.split_off(MAX_NAMES).len();
        names.push(format!("and {more} more"));
    }
    names.join(", ")
}
