//! `/rewind [N]`: undoes what checkpoint N and all after it did to the files.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use crate::agent::Agent;
use crate::builtin::checkpoints::history::{self, Checkpoint};
use crate::builtin::checkpoints::{Checkpoints, review};
use crate::plumbing::shadow::Shadow;
use crate::plumbing::shadow::picture::{self, Picture};
use crate::plumbing::ui;
use crate::session::event::Event;
use crate::session::records::Source;

pub fn run(checkpoints: &Checkpoints, agent: &mut Agent, typed: &str) -> Result<(), String> {
    if agent.workspace().is_dry() {
        return Err("a dry run changes no file, so it cannot rewind; leave out --dry-run".into());
    }
    let shadow = &checkpoints.shadow;
    let all = history::all(checkpoints, agent)?;
    let position = history::choose(&all, typed, shadow)?;
    let number = position + 1;
    let refuse = |why| format!("checkpoint {number} cannot be restored: {why}");
    let then = shadow.load(&all[position].before).map_err(refuse)?;

    // Only what the session changed is put back. The person's work on other files stays.
    let mut paths = BTreeSet::new();
    for checkpoint in &all[position..] {
        paths.extend(checkpoint.changed(shadow).map_err(refuse)?);
    }

    // Before any file is touched, the present is saved and its hash is in the log.
    let snapshot = checkpoints.start(agent, &format!("/rewind {number}")).map_err(refuse)?;
    agent.session().sync().map_err(|error| error.to_string())?;
    let now = shadow.load(&snapshot).map_err(refuse)?;
    paths.retain(|path| !then.agrees_with(&now, path));
    let mut failures = take_unsaved(agent.workspace().root(), &mut paths, &then, &now);
    let theirs = edited_between(&all[position..], &snapshot, &paths, shadow).map_err(refuse)?;
    if !paths.is_empty() {
        tell_model(agent, &all[position].label, &paths)?;
    }
    let outcome = shadow.restore(&now, &then, &paths);
    checkpoints.end(agent, &snapshot);
    failures.extend(outcome.map_err(refuse)?);

    for (path, why) in &failures {
        ui::warn(&format!("{} was not restored: {why}", picture::name_of(path)));
        paths.remove(path);
    }
    if paths.is_empty() {
        ui::line("No file was changed.");
        return Ok(());
    }
    let redo = history::all(checkpoints, agent)?.len();
    ui::line(&format!("Restored {}. /rewind {redo} undoes this.", review::names(&paths)));
    if !theirs.is_empty() {
        ui::line(&format!(
            "Your own later edits to {} were undone too, and would come back.",
            review::names(&theirs)
        ));
    }
    if all[position..].iter().any(|checkpoint| !checkpoint.has_ended) {
        ui::line("The harness was stopped midway, so some of those changes may have been yours.");
    }
    Ok(())
}

/// A file that either snapshot left out must stay: we do not know what it was, or could not bring it back.
fn take_unsaved(
    root: &Path,
    paths: &mut BTreeSet<PathBuf>,
    then: &Picture,
    now: &Picture,
) -> BTreeMap<PathBuf, String> {
    let mut unsaved = BTreeMap::new();
    for path in paths.iter() {
        if let Some(why) = then.why_left_out(path).or(now.why_left_out(path)) {
            unsaved.insert(path.clone(), format!("a checkpoint left it out ({why})"));
        } else if let Some(old) = then.renamed_from(root, path) {
            unsaved.insert(path.clone(), format!("it used to be {old}, which no checkpoint holds"));
        }
    }
    paths.retain(|path| !unsaved.contains_key(path));
    unsaved
}

/// Those of `paths` that changed while no turn was running.
fn edited_between(
    undone: &[Checkpoint],
    now: &str,
    paths: &BTreeSet<PathBuf>,
    shadow: &Shadow,
) -> Result<BTreeSet<PathBuf>, String> {
    let mut edited = BTreeSet::new();
    let mut next = now;
    for checkpoint in undone.iter().rev() {
        if checkpoint.after != next {
            edited.extend(shadow.load(&checkpoint.after)?.differences(&shadow.load(next)?));
        }
        next = &checkpoint.before;
    }
    edited.retain(|path| paths.contains(path));
    Ok(edited)
}

/// The conversation is not rewound, so the model still believes in its edits.
fn tell_model(agent: &mut Agent, label: &str, paths: &BTreeSet<PathBuf>) -> Result<(), String> {
    let names = review::names(paths);
    let text = format!(
        "The user rewound the files to before \"{label}\".\n\
         Read these again before you rely on them, and do not redo the changes unasked: {names}"
    );
    agent.record(Event::message(Source::Rewind, &text)).map_err(|error| error.to_string())
}
