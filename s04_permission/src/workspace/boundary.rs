//! The files that tools must leave alone, whatever the flags say.

use std::path::Path;

use crate::secrets::secret_files;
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
}
