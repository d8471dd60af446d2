//! The files that tools must leave alone, whatever the flags say.

use std::path::{Path, PathBuf};

use crate::plumbing::{disk, sensitive};
use crate::session::store;
use crate::workspace::Workspace;

/// The most that a tool can do.
#[derive(Clone, Copy, PartialEq)]
pub enum Access {
    Looks,
    Changes,
    Runs,
}

impl Workspace {
    /// Checks a real path, and says why it is closed.
    pub(super) fn admit(&self, real: &Path, access: Access) -> Result<(), &'static str> {
        if self.log.as_ref().is_some_and(|log| store::is_part_of(log, real)) {
            return Err("is this session's log");
        }
        if self.private.iter().any(|private| disk::is_within(real, private)) {
            return Err("holds the user's logs or settings");
        }
        match real.strip_prefix(&self.root) {
            Ok(inside) => check(inside, access),
            Err(_) => Err("is outside the workspace"),
        }
    }

    pub fn guard_log(&mut self, log: &Path) {
        self.log = log.canonicalize().ok();
    }

    pub fn keep_private(&mut self, paths: Vec<PathBuf>) {
        self.private.extend(paths.iter().filter_map(|path| disk::resolve(path).ok()));
        self.private.extend(paths);
    }

    pub fn private(&self) -> &[PathBuf] {
        &self.private
    }
}

/// The same, for a path that is relative to the workspace.
pub fn check(path: &Path, access: Access) -> Result<(), &'static str> {
    if let Ok(checkout) = path.strip_prefix(".harness/worktrees")
        && access == Access::Looks
    {
        return check(checkout, access);
    }
    // Some file systems take `.GIT` for `.git`.
    let has = |name: &str| path.iter().any(|part| part.eq_ignore_ascii_case(name));
    if sensitive::is_dotenv(path) {
        Err("holds secrets")
    } else if has(".harness") {
        Err("belongs to the harness")
    } else if has(".git") && access != Access::Looks {
        Err("belongs to git")
    } else {
        Ok(())
    }
}
