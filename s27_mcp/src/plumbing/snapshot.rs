//! Tells which files changed between two moments, whoever changed them, without reading any.

use std::collections::BTreeSet;
use std::path::Path;
use std::time::SystemTime;

const MAX_NAMED: usize = 200;

/// The size and time of each file.
pub struct Snapshot(BTreeSet<(String, Option<(u64, SystemTime)>)>);

impl Snapshot {
    /// `paths` are relative to `root`.
    pub fn take(root: &Path, paths: Vec<String>) -> Snapshot {
        let stamp = |path: String| {
            let file = root.join(&path).metadata().ok();
            (path, file.and_then(|file| Some((file.len(), file.modified().ok()?))))
        };
        Snapshot(paths.into_iter().map(stamp).collect())
    }

    pub fn changed_since(&self, earlier: &Snapshot) -> Vec<String> {
        let paths: BTreeSet<_> =
            self.0.symmetric_difference(&earlier.0).map(|(path, _)| path).collect();
        paths.into_iter().take(MAX_NAMED).cloned().collect()
    }
}
