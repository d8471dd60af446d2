//! The files of one `--deny 'path:GLOB'`. As in `.gitignore`, a pattern with no `/` before its end
//! matches at any depth, and a folder stands for all that is in it. Letter case does not count.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::os::disk;
use crate::workspace::Workspace;
use crate::workspace::search::pattern::{self, Pattern};

#[derive(Clone)]
pub struct DeniedPath {
    /// The folder that the pattern starts from, if that is not the workspace.
    base: Option<PathBuf>,
    glob: String,
    pattern: Arc<Pattern>,
}

impl DeniedPath {
    pub fn parse(glob: &str, base: Option<&Path>) -> Result<DeniedPath, String> {
        let glob = glob.trim_end_matches('/');
        if glob.is_empty() || glob.split('/').any(|part| part == "..") {
            return Err("needs a pattern, with no `..` in it".into());
        }
        let (base, glob, depth) = match glob.split_once('/') {
            Some(("~", rest)) => (Some(disk::user_home()), rest, ""),
            Some(_) => (base.map(PathBuf::from), glob, ""),
            None => (base.map(PathBuf::from), glob, "**/"),
        };
        let mut pattern = Pattern::default();
        for glob in pattern::expand_braces(glob)? {
            pattern.add(&format!("{depth}{}/**", glob.to_lowercase()));
        }
        Ok(DeniedPath { base, glob: glob.into(), pattern: Arc::new(pattern) })
    }

    /// The glob as an absolute path, with each link before its first wildcard followed.
    fn real_path(&self, root: &Path) -> Option<PathBuf> {
        disk::resolve(&self.base.as_deref().unwrap_or(root).join(&self.glob)).ok()
    }

    /// `path` is absolute. `/data` may mean that very folder, or the project's, so it covers both.
    fn matches(&self, root: &Path, path: &Path) -> bool {
        let fits = |path: &Path| {
            self.pattern.matches_file(path.to_string_lossy().to_lowercase().trim_start_matches('/'))
        };
        fits(path.strip_prefix(self.base.as_deref().unwrap_or(root)).unwrap_or(path))
            || (self.glob.starts_with('/') && fits(path))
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
        for denied in paths {
            // If it names a link, the files are just as closed by their real names.
            if let Some(real) = denied.real_path(&self.root)
                && let Ok(by_real_name) = DeniedPath::parse(&real.to_string_lossy(), None)
            {
                self.denied.push(by_real_name);
            }
            self.denied.push(denied);
        }
    }

    pub fn is_denied(&self, path: &Path) -> bool {
        self.denied.iter().any(|denied| denied.matches(&self.root, path))
    }

    /// For the sandbox to cover: what a rule names outright, and what matches one in the workspace now.
    pub fn denied_places(&self) -> Vec<PathBuf> {
        let mut places: Vec<PathBuf> =
            self.denied.iter().filter_map(|denied| denied.real_path(&self.root)).collect();
        let mut folders = if self.denied.is_empty() { vec![] } else { vec![self.root.clone()] };
        while let Some(folder) = folders.pop() {
            for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
                if self.is_denied(&entry.path()) {
                    places.push(entry.path());
                } else if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
                    folders.push(entry.path());
                }
            }
        }
        places
    }
}
