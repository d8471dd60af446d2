//! Files that exist only in memory, alone or laid over another file system.

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use harness_llm::Cancel;

use crate::os::sync::lock;
use crate::workspace::seams::FileSystem;
use crate::workspace::search::grep::{self, Hit};
use crate::workspace::search::listing::Found;
use crate::workspace::search::pattern::Pattern;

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
        if let Some(bytes) = lock(&self.files).get(path) {
            return Ok(Some(bytes.clone()));
        }
        if self.has_under(path) {
            return Err(io::Error::other("it is a folder"));
        }
        match &self.below {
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

    fn list(
        &self,
        folder: &Path,
        pattern: &Pattern,
        cancel: &Cancel,
    ) -> Result<Found<PathBuf>, String> {
        let mut found = match &self.below {
            Some(below) => below.list(folder, pattern, cancel)?,
            None => Found::default(),
        };
        for path in lock(&self.files).keys() {
            if let Ok(name) = path.strip_prefix(folder) {
                found.items.extend(pattern.shown_for(name));
            }
        }
        found.items.sort();
        found.items.dedup();
        Ok(found)
    }

    fn search(&self, path: &Path, pattern: &str, cancel: &Cancel) -> Result<Found<Hit>, String> {
        let mut found = Found::default();
        if let Some(below) = &self.below
            && !matches!(below.read(path), Ok(None))
        {
            found = below.search(path, pattern, cancel)?;
        } else if !self.has_under(path) {
            return Err(grep::MISSING.into());
        }
        let files = lock(&self.files);
        found.items.retain(|hit| !files.contains_key(&hit.path));
        let ours: Vec<_> = files.iter().filter(|(file, _)| file.starts_with(path)).collect();
        let in_memory = grep::search_copies(&ours, pattern, cancel)?;
        found.items.extend(in_memory.items);
        found.gaps.extend(in_memory.gaps);
        found.items.sort_by_key(|hit| hit.path.clone());
        Ok(found)
    }

    fn is_dry(&self) -> bool {
        true
    }
}
