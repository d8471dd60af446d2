//! The files of one `--deny 'path:GLOB'`. As in `.gitignore`, a pattern with no `/` before its end
//! matches at any depth, and a folder stands for all that is in it. Letter case does not count.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::os::disk;
use crate::workspace::Workspace;
use crate::workspace::search::pattern::{self, Pattern};

#[derive(Clone)]
pub struct DeniedPath {
    /// The folder that the pattern starts from, if that is not the workspace.
    base: Option<PathBuf>,
    pattern: Arc<Pattern>,
}

impl DeniedPath {
    pub fn parse(glob: &str, base: Option<&Path>) -> Result<DeniedPath, String> {
        let glob = glob.trim_end_matches('/');
        if glob.is_empty() || glob.split('/').any(|part| part == "..") {
            return Err("needs a pattern, with no `..` in it".into());
        }
        let (base, glob) = match glob.split_once('/') {
            Some(("~", rest)) => (Some(disk::user_home()), rest.to_string()),
            Some(("", rest)) => (Some("/".into()), rest.to_string()),
            Some(_) => (base.map(PathBuf::from), glob.to_string()),
            None => (base.map(PathBuf::from), format!("**/{glob}")),
        };
        // The folders before the first wildcard may lead through a link, and we compare real paths too.
        let mut globs = pattern::expand_braces(&glob)?;
        if let Some(base) = &base
            && let Ok(real) = disk::resolve(&base.join(&glob))
            && let Ok(real) = real.strip_prefix(base)
        {
            globs.extend(pattern::expand_braces(&real.to_string_lossy())?);
        }
        let mut pattern = Pattern::default();
        for glob in globs {
            pattern.add(&format!("{}/**", glob.to_lowercase()));
        }
        Ok(DeniedPath { base, pattern: Arc::new(pattern) })
    }

    /// `path` is absolute.
    pub(super) fn matches(&self, root: &Path, path: &Path) -> bool {
        let inside = path.strip_prefix(self.base.as_deref().unwrap_or(root)).unwrap_or(path);
        self.pattern.matches_file(&inside.to_string_lossy().to_lowercase())
    }

    /// Whether a word of a command is such a file, or leads to one.
    pub fn is_named_by(&self, workspace: &Workspace, word: &str) -> bool {
        let given = match word.strip_prefix("~/") {
            Some(rest) => disk::user_home().join(rest),
            None => workspace.root.join(word),
        };
        self.matches(&workspace.root, &given)
            || disk::resolve(&given).is_ok_and(|real| self.matches(&workspace.root, &real))
    }
}

impl Workspace {
    pub fn deny(&mut self, paths: Vec<DeniedPath>) {
        self.denied.extend(paths);
    }

    pub fn is_denied(&self, path: &Path) -> bool {
        self.denied.iter().any(|denied| denied.matches(&self.root, path))
    }
}
