//! The files that tools must leave alone, whatever the flags say.

use std::path::{Path, PathBuf};

use crate::os::disk;
use crate::secrets::secret_files;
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
        if !real.starts_with(&self.root) {
            return Err("is outside the workspace");
        }
        self.check(real, access)
    }

    /// The rules that also hold for the name of a link.
    pub(super) fn check(&self, path: &Path, access: Access) -> Result<(), &'static str> {
        let inside = self.relative(path);
        // Some file systems take `.GIT` for `.git`.
        let has = |name: &str| inside.iter().any(|part| part.eq_ignore_ascii_case(name));
        if secret_files::is_secret(path) {
            Err("holds secrets")
        } else if has(".harness") {
            Err("belongs to the harness")
        } else if has(".git") && access != Access::Looks {
            Err("belongs to git")
        } else {
            Ok(())
        }
    }

    pub fn guard_log(&mut self, log: &Path) {
        self.log = log.canonicalize().ok();
    }

    pub fn keep_private(&mut self, paths: Vec<PathBuf>) {
        self.private.extend(paths.iter().filter_map(|path| disk::resolve(path).ok()));
        self.private.extend(paths);
    }
}
