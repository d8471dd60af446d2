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
    /// Anything at all: another program does the work, outside the workspace's rules and the sandbox.
    External,
}

impl Workspace {
    /// Checks a real path, and says why it is closed.
    pub(super) fn admit(&self, real: &Path, access: Access) -> Result<(), &'static str> {
        if access == Access::Looks && self.name_of_saved(real).is_some() {
            return Ok(());
        }
        if self.log.as_ref().is_some_and(|log| store::is_part_of(log, real)) {
            return Err("is this session's log");
        }
        if self.private.iter().any(|private| disk::is_within(real, private)) {
            return Err("holds the user's logs or settings, or the answers to an eval");
        }
        let is_readable =
            access == Access::Looks && self.readable.iter().any(|folder| real.starts_with(folder));
        if !real.starts_with(&self.root) && !is_readable {
            return Err("is outside the workspace");
        }
        self.check(real, access)
    }

    /// The rules that also hold for the name of a link.
    pub(super) fn check(&self, path: &Path, access: Access) -> Result<(), &'static str> {
        if access == Access::Looks && self.name_of_saved(path).is_some() {
            return Ok(());
        }
        let inside = self.relative(path);
        let inside = match inside.strip_prefix(".harness/worktrees") {
            Ok(checkout) if access == Access::Looks => checkout,
            _ => inside,
        };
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

    /// For a path that is relative to the workspace. It follows no link.
    pub fn why_closed(&self, path: &Path) -> Option<&'static str> {
        self.admit(&self.root.join(path), Access::Looks).err()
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

    pub fn open_for_reading(&mut self, folders: &[PathBuf]) {
        self.readable.extend(folders.iter().filter_map(|folder| folder.canonicalize().ok()));
    }
}
