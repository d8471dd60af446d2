//! Files that exist only in memory, alone or laid over another file system.

use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use harness_llm::Cancel;

use crate::git_grep::{Found, Hit};
use crate::seams::FileSystem;
use crate::sync::lock;
use crate::wildcard;

#[derive(Default)]
pub struct MemoryFiles {
    files: Mutex<BTreeMap<PathBuf, Vec<u8>>>,
    /// Read for whatever is not in memory, and never written.
    below: Option<Box<dyn FileSystem>>,
}

impl MemoryFiles {
    pub fn over(below: Box<dyn FileSystem>) -> MemoryFiles {
        MemoryFiles { below: Some(below), ..MemoryFiles::default() }
    }

    fn has_under(&self, path: &Path) -> bool {
        lock(&self.files).keys().any(|file| file.starts_with(path))
    }
}

impl FileSystem for MemoryFiles {
    fn read(&self, path: &Path) -> io::Result<Option<Vec<u8>>> {
        let bytes = lock(&self.files).get(path).cloned();
        match &self.below {
            _ if bytes.is_some() => Ok(bytes),
            _ if self.has_under(path) => Err(io::Error::other("it is a folder")),
            Some(below) => below.read(path),
            None => Ok(None),
        }
    }

    fn write(&self, path: &Path, bytes: &[u8]) -> io::Result<()> {
        // What cannot be read, such as a folder, cannot be replaced either.
        self.read(path)?;
        let mut files = lock(&self.files);
        if path.ancestors().skip(1).any(|folder| files.contains_key(folder)) {
            return Err(io::ErrorKind::NotADirectory.into());
        }
        files.insert(path.into(), bytes.into());
        Ok(())
    }

    fn list(&self, folder: &Path, pattern: &str, cancel: &Cancel) -> Result<Vec<PathBuf>, String> {
        let mut paths = BTreeSet::new();
        if let Some(below) = &self.below {
            paths.extend(below.list(folder, pattern, cancel)?);
        }
        let fits = |path: &&PathBuf| {
            *path != folder
                && path.strip_prefix(folder).is_ok_and(|rest| wildcard::matches(pattern, rest))
        };
        paths.extend(lock(&self.files).keys().filter(fits).cloned());
        Ok(paths.into_iter().collect())
    }

    /// In memory, `pattern` is plain text: the standard library has no regular expressions.
    fn search(&self, path: &Path, pattern: &str, cancel: &Cancel) -> Result<Found, String> {
        let below = self.below.as_ref().filter(|below| !matches!(below.read(path), Ok(None)));
        let mut found = match below {
            Some(below) => below.search(path, pattern, cancel)?,
            None if self.has_under(path) => Found { hits: Vec::new(), complete: true },
            None => return Err("There is no such file or folder. Find files with glob.".into()),
        };
        let files = lock(&self.files);
        found.hits.retain(|hit| !files.contains_key(&hit.path));
        for (file, bytes) in
            files.iter().filter(|(file, bytes)| file.starts_with(path) && !bytes.contains(&0))
        {
            for (line, text) in (1..).zip(String::from_utf8_lossy(bytes).lines()) {
                if let Some(start) = text.find(pattern) {
                    found.hits.push(Hit {
                        path: file.clone(),
                        line,
                        column: start + 1,
                        text: text.into(),
                    });
                }
            }
        }
        found.hits.sort_by(|a, b| a.path.cmp(&b.path));
        Ok(found)
    }
}
