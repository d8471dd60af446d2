//! Tells which files changed between two moments, whoever changed them, without reading any.

use std::collections::BTreeSet;
use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::time::SystemTime;

use harness_llm::Cancel;

use crate::plumbing::git_files;

const MAX_NAMED: usize = 200;

type Stamp = (u64, SystemTime, u32);

/// The size, time and mode of each file.
pub struct Snapshot(BTreeSet<(String, Option<Stamp>)>);

impl Snapshot {
    /// `paths` are relative to `root`.
    pub fn take(root: &Path, paths: Vec<String>) -> Snapshot {
        let stamp = |path: String| {
            let file = root.join(&path).symlink_metadata().ok();
            (path, file.and_then(|file| Some((file.len(), file.modified().ok()?, file.mode()))))
        };
        Snapshot(paths.into_iter().map(stamp).collect())
    }

    /// All the files that git tracks or does not ignore.
    pub fn of_folder(root: &Path) -> Result<Snapshot, String> {
        let names = git_files::all(root, &Cancel::default())?.items;
        Ok(Snapshot::take(root, names.iter().map(|name| name.display().to_string()).collect()))
    }

    pub fn changed_since(&self, earlier: &Snapshot) -> Vec<String> {
        self.all_changed_since(earlier).into_iter().take(MAX_NAMED).collect()
    }

    pub fn all_changed_since(&self, earlier: &Snapshot) -> Vec<String> {
        let paths: BTreeSet<_> =
            self.0.symmetric_difference(&earlier.0).map(|(path, _)| path).collect();
        paths.into_iter().cloned().collect()
    }
}
