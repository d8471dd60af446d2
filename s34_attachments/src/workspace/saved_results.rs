//! Saved results lie beside the log, where no tool may go. To the file tools they appear in
//! `.harness/results`, a path that is the same in every session, and can be read but not changed.

use std::path::{Path, PathBuf};

use crate::session::edits::RESULTS;
use crate::session::store;
use crate::workspace::Workspace;

impl Workspace {
    pub fn keep_results_beside(&mut self, log: &Path) {
        self.session_folder = log.canonicalize().ok().map(|log| store::children_folder(&log));
    }

    /// Where a path in `.harness/results` really is. Any other path gives `None`.
    pub fn saved_result(&self, path: &str) -> Option<PathBuf> {
        let path = Path::new(path.trim_start_matches("./"));
        let folder = self.session_folder.as_ref().filter(|_| path.starts_with(RESULTS))?;
        Some(folder.join(path))
    }

    /// The other way round: the model's name for a real path, if that is a saved result.
    pub(super) fn name_of_saved<'a>(&self, real: &'a Path) -> Option<&'a Path> {
        let name = real.strip_prefix(self.session_folder.as_ref()?).ok()?;
        name.starts_with(RESULTS).then_some(name)
    }
}
