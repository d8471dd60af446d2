//! Works out what a rewind would do to each file, and what it cannot be sure of.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use crate::features::checkpoints::history::Checkpoint;
use crate::features::checkpoints::store::SnapshotStore;
use crate::features::checkpoints::store::snapshot::{Saved, Snapshot, name_of};

#[derive(Default)]
pub struct Plan {
    /// Each file as it was before the agent first changed it. `None` means that there was none.
    pub wanted: BTreeMap<PathBuf, Option<Saved>>,
    /// Those of `wanted` that may hold the person's work.
    pub doubtful: BTreeSet<PathBuf>,
    /// What cannot be put back, by name, with the reason.
    pub unsaved: BTreeMap<String, String>,
    /// What the person changed during these turns. It stays.
    pub theirs: BTreeSet<String>,
    /// Those of `unsaved` that are gone. A new file may be all that is left of one.
    pub lost: BTreeSet<String>,
    /// Each file as the agent last left it.
    left_as: BTreeMap<PathBuf, Option<Saved>>,
    befores: Vec<Snapshot>,
}

impl Plan {
    /// For undoing all of these, which are oldest first.
    pub fn of(checkpoints: &[Checkpoint], store: &SnapshotStore) -> Result<Plan, String> {
        let mut plan = Plan::default();
        for checkpoint in checkpoints {
            let (before, after) = checkpoint.snapshots(store)?;
            for path in checkpoint.changed(&before, &after) {
                let old = before.files.get(&path).cloned();
                let last = plan.left_as.insert(path.clone(), after.files.get(&path).cloned());
                let was_edited_between = last.is_some_and(|last| last != old);
                let blame = checkpoint.blame.as_ref();
                if was_edited_between
                    || blame.is_none_or(|blame| blame.doubtful.contains(&name_of(&path)))
                {
                    plan.doubtful.insert(path.clone());
                }
                plan.wanted.entry(path).or_insert(old);
            }
            let blame = checkpoint.blame.clone().unwrap_or_default();
            plan.theirs.extend(blame.theirs);
            plan.unsaved.extend(blame.unsaved);
            plan.lost.extend(blame.lost);
            // This much can be told even of a turn that never ended.
            for (name, why) in before.left_out() {
                let path = Path::new(name);
                if !after.knows_of(path) && !path.starts_with(".harness") {
                    plan.unsaved.insert(name.clone(), why.clone());
                    plan.lost.insert(name.clone());
                }
            }
            plan.befores.push(before);
        }
        Ok(plan)
    }

    pub fn paths(&self) -> BTreeSet<PathBuf> {
        self.wanted.keys().cloned().collect()
    }

    /// Takes in how the files are `now`.
    pub fn compare(&mut self, now: &Snapshot, root: &Path) {
        for path in self.paths() {
            let present = now.files.get(&path);
            let old_name = self.befores.iter().find_map(|before| before.renamed_from(root, &path));
            let is_there = root.join(&path).symlink_metadata().is_ok();
            if let Some(why) = now.why_left_out(&path).filter(|_| is_there) {
                // Leave it alone, since we have no copy to bring back.
                self.unsaved.insert(name_of(&path), why.clone());
            } else if let Some(old) = old_name.filter(|_| self.wanted[&path].is_none() && is_there)
            {
                self.unsaved.insert(
                    name_of(&path),
                    format!("it used to be {old}, which no checkpoint holds"),
                );
                self.lost.remove(old);
            } else if present != self.wanted[&path].as_ref() {
                if present != self.left_as[&path].as_ref() {
                    self.doubtful.insert(path);
                }
                continue;
            }
            self.wanted.remove(&path);
        }
        self.doubtful.retain(|path| self.wanted.contains_key(path));
    }

    /// The files that it would delete.
    pub fn deletions(&self) -> BTreeSet<PathBuf> {
        self.wanted
            .iter()
            .filter(|(_, saved)| saved.is_none())
            .map(|(path, _)| path.clone())
            .collect()
    }
}
