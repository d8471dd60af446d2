//! Which files changed between two moments, whoever changed them.

use std::collections::BTreeSet;
use std::time::SystemTime;

use crate::workspace::Workspace;

const MAX_NAMED: usize = 200;

/// The size and time of each file that git does not ignore.
pub struct Snapshot(BTreeSet<(String, Option<(u64, SystemTime)>)>);

impl Snapshot {
    pub fn take(workspace: &Workspace) -> Snapshot {
        let stamp = |path: String| {
            let file = workspace.root.join(&path).metadata().ok();
            (path, file.and_then(|file| Some((file.len(), file.modified().ok()?))))
        };
        Snapshot(workspace.list("**").unwrap_or_default().into_iter().map(stamp).collect())
    }

    pub fn changed_since(&self, earlier: &Snapshot) -> Vec<String> {
        let paths: BTreeSet<_> =
            self.0.symmetric_difference(&earlier.0).map(|(path, _)| path).collect();
        paths.into_iter().take(MAX_NAMED).cloned().collect()
    }
}
