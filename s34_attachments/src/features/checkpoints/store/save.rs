//! Takes a snapshot of each file that `glob` sees: `git status` finds those that changed,
//! `update-index` stores them, and `write-tree` and `commit-tree` give the whole one hash.

use std::collections::{BTreeSet, HashMap};
use std::ffi::OsStr;
use std::fs::{self, File};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::thread;

use harness_llm::Cancel;
use serde_json::json;

use crate::features::checkpoints::store::snapshot::Reasons;
use crate::features::checkpoints::store::survey::{self, Veto};
use crate::features::checkpoints::store::{SnapshotStore, UNFINISHED};
use crate::workspace::search::listing;

const MAX_FILES: usize = 100_000;
const MAX_FILE_BYTES: u64 = 10 << 20;
const MAX_ADDED_BYTES: u64 = 500 << 20;
/// `HEAD` never has a commit, so this lists every file of the index, and says if it has changed.
const STATUS: [&str; 5] = ["status", "--porcelain", "-z", "--no-renames", "--untracked-files=no"];

/// How the folder differs from git's index, which holds the snapshot before.
#[derive(Default)]
struct Update<'a> {
    to_add: Vec<&'a Path>,
    to_forget: Vec<&'a Path>,
    added_bytes: u64,
    /// All that the snapshot will hold, changed or not.
    kept: Vec<&'a Path>,
    refused: HashMap<&'a Path, &'static str>,
}

impl SnapshotStore {
    /// Saves `named` too, even if git ignores them.
    /// Gives the snapshot's hash, and each path that it left out with the reason.
    pub fn save(
        &self,
        named: &BTreeSet<PathBuf>,
        veto: Veto,
        cancel: &Cancel,
    ) -> Result<(String, Reasons), String> {
        let _lock = self.lock()?;
        let (status, listing) =
            side_by_side(|| self.ask(&STATUS, b"", cancel), || listing::all(&self.root, cancel))?;
        let (status, mut paths) = (status?, listing?.items);
        let mut ignored: BTreeSet<&PathBuf> =
            named.iter().filter(|path| self.is_file(path)).collect();
        if !ignored.is_empty() {
            for path in &paths {
                ignored.remove(path);
            }
        }
        paths.extend(ignored.into_iter().cloned());

        let update = self.compare(&status, &paths, veto)?;
        let (notes, tree) = side_by_side(
            || survey::notes(&self.root, &update.kept, &update.refused, veto),
            || self.write_tree(&update, cancel),
        )?;
        let message = json!(notes).to_string();
        let hash = self.hash_from(&["commit-tree", &tree?], message.as_bytes(), cancel)?;
        // Give the commit a reference, or git would prune it.
        self.pin(&hash, update.added_bytes)?;
        Ok((hash, notes.left_out))
    }

    fn is_file(&self, path: &Path) -> bool {
        self.real(path).and_then(fs::symlink_metadata).is_ok_and(|file| !file.is_dir())
    }

    fn compare<'a>(
        &self,
        status: &'a [u8],
        paths: &'a [PathBuf],
        veto: Veto,
    ) -> Result<Update<'a>, String> {
        let lines = status.split(|byte| *byte == 0).filter_map(|line| line.split_at_checked(3));
        // Git says `A  ` of a file that is in the index, and is the same on the disk.
        let mut is_unchanged: HashMap<&OsStr, bool> =
            lines.map(|(state, path)| (OsStr::from_bytes(path), state == b"A  ")).collect();
        let mut update = Update::default();
        for path in paths {
            if is_unchanged.remove(path.as_os_str()) == Some(true) {
                update.kept.push(path);
            } else if path.ends_with(UNFINISHED) {
                // Only a restore that was killed can have left this.
                let _ = fs::remove_file(self.root.join(path));
            } else {
                update.take(path, veto(path).map_or_else(|| inspect(&self.root.join(path)), Err));
            }
            if update.kept.len() > MAX_FILES || update.added_bytes > MAX_ADDED_BYTES {
                return Err(
                    "there are over 100,000 files or 500 MiB that git does not ignore".into()
                );
            }
        }
        update.to_forget.extend(is_unchanged.into_keys().map(Path::new));
        Ok(update)
    }

    /// Brings the index up to date, and gives the hash of what it then holds.
    fn write_tree(&self, update: &Update, cancel: &Cancel) -> Result<String, String> {
        if !update.to_forget.is_empty() {
            let forget = ["update-index", "--force-remove", "-z", "--stdin"];
            self.run(&forget, &zero_ended(&update.to_forget), cancel)?;
        }
        if !update.to_add.is_empty() {
            let add = ["update-index", "--add", "--remove", "--replace", "-z", "--stdin"];
            self.run(&add, &zero_ended(&update.to_add), cancel)?;
        }
        self.hash_from(&["write-tree"], b"", cancel)
    }

    fn hash_from(
        &self,
        arguments: &[&str],
        input: &[u8],
        cancel: &Cancel,
    ) -> Result<String, String> {
        Ok(String::from_utf8_lossy(&self.ask(arguments, input, cancel)?).trim_end().into())
    }
}

impl<'a> Update<'a> {
    fn take(&mut self, path: &'a Path, size: Result<u64, &'static str>) {
        match size {
            Ok(bytes) => {
                self.added_bytes += bytes;
                self.kept.push(path);
                self.to_add.push(path);
            }
            Err(reason) => {
                self.refused.insert(path, reason);
                self.to_forget.push(path);
            }
        }
    }
}

/// Gives its size, or the reason why it cannot be saved.
fn inspect(path: &Path) -> Result<u64, &'static str> {
    let file = path.symlink_metadata().map_err(|_| "unreadable")?;
    if file.len() > MAX_FILE_BYTES {
        Err("over 10 MiB")
    } else if file.is_symlink() || (file.is_file() && File::open(path).is_ok()) {
        Ok(file.len())
    } else {
        Err("unreadable")
    }
}

fn zero_ended(paths: &[&Path]) -> Vec<u8> {
    paths.iter().flat_map(|path| [path.as_os_str().as_bytes(), b"\0"].concat()).collect()
}

fn side_by_side<A, B: Send>(
    here: impl FnOnce() -> A,
    apart: impl FnOnce() -> B + Send,
) -> Result<(A, B), String> {
    thread::scope(|threads| {
        let other = threads.spawn(apart);
        Ok((here(), other.join().map_err(|_| "a thread failed")?))
    })
}
