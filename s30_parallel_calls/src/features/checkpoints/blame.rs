//! At a turn's end, works out which changes are not plainly the agent's, and which no snapshot holds.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use crate::agent::Agent;
use crate::features::checkpoints::history::Checkpoint;
use crate::features::checkpoints::store::snapshot::{Snapshot, name_of};
use crate::features::checkpoints::timeline::{self, Author, Timeline};
use crate::features::checkpoints::{Checkpoints, SavedTurn};
use crate::os::sync::lock;
use crate::secrets::secret_files;
use crate::session::records::Blame;

/// How many of the files that were left out are looked at, to see whether the turn changed them.
const MAX_LOOKED_AT: usize = 50_000;

/// What became of something that no snapshot holds.
#[derive(Clone, Copy, PartialEq)]
enum Fate {
    Same,
    Unknown,
    Changed,
    Lost,
}

pub fn assign(
    checkpoints: &Checkpoints,
    agent: &Agent,
    checkpoint: &Checkpoint,
    turn: &SavedTurn,
) -> Result<Blame, String> {
    let mut blame = Blame::default();
    if checkpoint.is_empty() && turn.left_out.is_empty() {
        return Ok(blame);
    }
    let (before, after) = checkpoint.snapshots(&checkpoints.store)?;
    let (root, timeline) = (&checkpoints.root, lock(&checkpoints.timeline));
    let blobs: BTreeSet<&String> = before.files.values().map(|saved| &saved.blob).collect();
    for path in before.differences(&after) {
        if let Some(why) = before.why_left_out(&path) {
            // It was there or not, and is saved only now.
            if timeline.author(root, &path) != Author::Person
                && !is_old(&timeline, &root.join(&path))
            {
                blame.unsaved.insert(name_of(&path), why.clone());
            }
            continue;
        }
        let is_new_text = after.files.get(&path).is_some_and(|saved| !blobs.contains(&saved.blob));
        let was_moved_in = is_new_text && is_old(&timeline, &root.join(&path));
        let author = timeline.author(root, &path);
        if author == Author::Person {
            blame.theirs.insert(name_of(&path));
        } else if author == Author::Unknown || was_moved_in {
            blame.doubtful.insert(name_of(&path));
        }
    }

    let mut look = Look { root, timeline: &timeline, saved: &after, budget: MAX_LOOKED_AT };
    let mut left_out = after.left_out().clone();
    left_out.retain(|name, _| before.why_left_out(Path::new(name)).is_none());
    left_out.extend(before.left_out().clone());
    for (name, why) in &left_out {
        let path = Path::new(name);
        // The harness's own files change all the time.
        let is_ours = agent.workspace().why_closed(path).is_some()
            && !secret_files::is_secret(&root.join(path));
        if is_ours || before.files.contains_key(path) {
            continue;
        }
        let fate = look.fate(path, turn);
        if fate != Fate::Same {
            let doubt = if fate == Fate::Unknown { ", and too large to check" } else { "" };
            blame.unsaved.insert(name.clone(), format!("{why}{doubt}"));
        }
        if fate == Fate::Lost {
            blame.lost.insert(name.clone());
        }
    }
    for path in &turn.saved_late {
        blame.unsaved.insert(name_of(path), "saved only after a command had changed it".into());
    }
    Ok(blame)
}

/// Whether the file and its text are from before the turn.
fn is_old(timeline: &Timeline, path: &Path) -> bool {
    path.symlink_metadata().is_ok_and(|file| {
        timeline.is_older(file.created().ok()) && timeline.is_older(file.modified().ok())
    })
}

struct Look<'a> {
    root: &'a Path,
    timeline: &'a Timeline,
    /// The snapshot at the turn's end. Its files are accounted for.
    saved: &'a Snapshot,
    budget: usize,
}

impl Look<'_> {
    fn fate(&mut self, path: &Path, turn: &SavedTurn) -> Fate {
        let whole = self.root.join(path);
        if !self.timeline.has_commands() {
            let was_written = turn.named.contains(path) && !self.saved.files.contains_key(path);
            return if was_written { Fate::Changed } else { Fate::Same };
        }
        match whole.symlink_metadata() {
            // A name that had to be escaped is not the file's real one.
            Err(_) if path.to_string_lossy().contains('\\') => Fate::Same,
            Err(_) => Fate::Lost,
            // Even a command that only looks has git write its index. A commit shows here.
            Ok(_) if path.ends_with(".git") => self.inside(path.join("logs/HEAD")),
            Ok(_) => self.inside(path.into()),
        }
    }

    /// Stops at the first change.
    fn inside(&mut self, top: PathBuf) -> Fate {
        let mut waiting = vec![top];
        while let Some(path) = waiting.pop() {
            let Ok(file) = self.root.join(&path).symlink_metadata() else { continue };
            if !file.is_dir() {
                if self.is_changed(&file, &path) && !self.saved.files.contains_key(&path) {
                    return Fate::Changed;
                }
                continue;
            }
            let entries: Vec<fs::DirEntry> =
                fs::read_dir(self.root.join(&path)).into_iter().flatten().flatten().collect();
            let Some(budget) = self.budget.checked_sub(entries.len()) else { return Fate::Unknown };
            self.budget = budget;
            let is_fresh = |entry: &fs::DirEntry| {
                entry
                    .metadata()
                    .is_ok_and(|file| !self.timeline.is_older(Some(timeline::change_time(&file))))
            };
            // A folder changes when it gains a file, or loses one.
            if self.is_changed(&file, &path) && !entries.iter().any(is_fresh) {
                return Fate::Lost;
            }
            waiting.extend(entries.iter().map(|entry| path.join(entry.file_name())));
        }
        Fate::Same
    }

    fn is_changed(&self, file: &fs::Metadata, path: &Path) -> bool {
        !self.timeline.is_older(Some(timeline::change_time(file)))
            && self.timeline.author_at(file, path) != Author::Person
    }
}
