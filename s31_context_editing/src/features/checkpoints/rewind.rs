//! `/rewind [N]`: undoes what checkpoint N and all after it did to the files.

use std::collections::BTreeSet;
use std::path::PathBuf;

use harness_llm::Cancel;

use crate::agent::Agent;
use crate::conversation::tell;
use crate::features::checkpoints::plan::Plan;
use crate::features::checkpoints::store::snapshot::{self, Snapshot};
use crate::features::checkpoints::{Checkpoints, history, review};
use crate::session::event::Event;
use crate::session::records::{Blame, Source};

pub fn run(checkpoints: &Checkpoints, agent: &mut Agent, typed: &str) -> Result<(), String> {
    if agent.workspace().is_dry() {
        return Err("a dry run changes no file, so it cannot rewind; leave out --dry-run".into());
    }
    let store = &checkpoints.store;
    let all = history::all(checkpoints, agent)?;
    let position = history::choose(&all, typed, store)?;
    let number = position + 1;
    let refuse = |why| format!("checkpoint {number} cannot be restored: {why}");

    // Only what the session changed is put back. The person's work on other files stays.
    let mut plan = Plan::of(&all[position..], store).map_err(refuse)?;
    if history::has_unsaved_turn(agent, all[position].position) {
        if typed.is_empty() {
            let remedy = format!("/rewind {number} undoes the one before it");
            return Err(format!("the last turn that could change files was not saved; {remedy}"));
        }
        plan.unsaved.insert("a later turn".into(), "it has no snapshot".into());
    }
    let (hash, _) = checkpoints.save(agent, &plan.paths(), agent.cancel()).map_err(refuse)?;
    let seen = store.load(&hash).map_err(refuse)?;
    plan.compare(&seen, &checkpoints.root);
    settle(checkpoints, agent, &mut plan, &seen);
    if plan.wanted.is_empty() {
        tell::line("No file was changed. /checkpoints lists the turns that can be rewound.");
        return Ok(());
    }

    // Before any file is touched, the present is saved and its hash is in the log.
    let paths = plan.paths();
    let (hash, _) =
        checkpoints.start(agent, &format!("/rewind {number}"), &paths).map_err(refuse)?;
    agent.session().sync()?;
    let now = store.load(&hash).map_err(refuse)?;
    let mut saved_meanwhile = paths.clone();
    saved_meanwhile.retain(|path| !now.agrees_with(&seen, path));
    leave_alone(&mut plan, &saved_meanwhile, "have changed since you were asked");
    tell_model(agent, &all[position].label, &plan.paths())?;
    let outcome = store.restore(&now, &plan.wanted);
    let (hash, _) = checkpoints.save(agent, &paths, &Cancel::default())?;
    checkpoints.end(agent, hash, Blame::default())?;

    for (path, why) in &outcome.map_err(refuse)? {
        tell::warn(&format!("{} was not restored: {why}", snapshot::name_of(path)));
        plan.wanted.remove(path);
    }
    report(&plan, history::all(checkpoints, agent)?.len());
    Ok(())
}

/// Says what cannot be undone, asks about what is in doubt, and takes out of the plan what is not agreed.
fn settle(checkpoints: &Checkpoints, agent: &Agent, plan: &mut Plan, now: &Snapshot) {
    let ask =
        |question: &str| (checkpoints.confirm)(agent, &format!("{question} (y = yes, n = no) "));
    if !plan.theirs.is_empty() {
        let names = review::some_of(plan.theirs.iter().cloned().collect());
        tell::note(&format!(
            "These changed while no call ran, so they are yours, and stay: {names}"
        ));
    }
    if !plan.unsaved.is_empty() {
        tell::warn(&format!("these cannot be put back: {}", review::with_reasons(&plan.unsaved)));
    }
    if !plan.unsaved.is_empty() && !plan.wanted.is_empty() {
        let deletions = plan.deletions();
        let deleting = if deletions.is_empty() {
            String::new()
        } else {
            format!(", and delete {}", review::names(&deletions))
        };
        match ask(&format!("Undo the rest{deleting}?")) {
            Some(false) => plan.wanted.clear(),
            None if !plan.lost.is_empty() => {
                leave_alone(plan, &deletions, "may be all that is left of them")
            }
            _ => {}
        }
    }
    let mut doubtful = plan.doubtful.clone();
    doubtful.retain(|path| plan.wanted.contains_key(path));
    if !doubtful.is_empty() {
        let answer = ask(&format!(
            "{} may hold changes of yours. Undo those too?",
            review::names(&doubtful)
        ));
        // To bring back a file that is gone destroys nothing.
        doubtful.retain(|path| {
            answer == Some(false) || (answer.is_none() && now.files.contains_key(path))
        });
        leave_alone(plan, &doubtful, "may hold changes of yours");
    }
    if agent.cancel().is_cancelled() {
        plan.wanted.clear();
    }
}

fn leave_alone(plan: &mut Plan, paths: &BTreeSet<PathBuf>, why: &str) {
    if !paths.is_empty() {
        tell::warn(&format!("left as they are, since they {why}: {}", review::names(paths)));
        plan.wanted.retain(|path, _| !paths.contains(path));
    }
}

/// `redo` is the number of the rewind's own checkpoint.
fn report(plan: &Plan, redo: usize) {
    let deleted = plan.deletions();
    let restored = &plan.paths() - &deleted;
    let mut text = String::new();
    for (verb, paths) in [("Restored", restored), ("Deleted", deleted)] {
        if !paths.is_empty() {
            text += &format!("{verb} {}. ", review::names(&paths));
        }
    }
    if text.is_empty() {
        return tell::line("No file was changed.");
    }
    tell::line(&format!("{text}/rewind {redo} undoes this."));
}

/// The conversation is not rewound, so the model still believes in its edits.
fn tell_model(agent: &mut Agent, label: &str, paths: &BTreeSet<PathBuf>) -> Result<(), String> {
    let names = review::names(paths);
    let text = format!(
        "The user rewound the files to before \"{label}\".\n\
         Read these again before you rely on them, and do not redo the changes unasked: {names}"
    );
    Ok(agent.record(Event::message(Source::Rewind, &text))?)
}
