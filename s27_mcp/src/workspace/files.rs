//! The workspace's files, by the paths that the model writes.

use std::path::{Path, PathBuf};

use crate::plumbing::git_grep::Found;
use crate::plumbing::{disk, pattern};
use crate::session::event::Event;
use crate::session::records::Seen;
use crate::workspace::Workspace;
use crate::workspace::boundary::{self, Access};

impl Workspace {
    /// Where `path` really leads, through any links, if tools may go there.
    pub fn locate(&self, path: &str, access: Access) -> Result<PathBuf, String> {
        let given = self.root.join(path);
        let real =
            disk::resolve(&given).map_err(|error| format!("`{path}` cannot be used: {error}."))?;
        let refuse = |why| format!("`{path}` {why}, so it is off limits. Do without it.");
        // Both names count: `.env` may be a link, and a link may lead to `.env`.
        self.admit(&real, access).map_err(refuse)?;
        boundary::check(self.relative(&given), access).map_err(refuse)?;
        Ok(real)
    }

    /// A real path as the model should write it.
    pub fn relative<'a>(&self, real: &'a Path) -> &'a Path {
        real.strip_prefix(&self.root).unwrap_or(real)
    }

    /// Gives `None` if there is no such file.
    pub fn read(&self, path: &str) -> Result<Option<Vec<u8>>, String> {
        let real = self.locate(path, Access::Looks)?;
        let outcome = self.file_system()?.read(&real);
        outcome.map_err(|error| format!("`{path}` cannot be read: {error}. Try glob or bash."))
    }

    pub fn write(&self, path: &str, bytes: &[u8]) -> Result<(), String> {
        let real = self.locate(path, Access::Changes)?;
        let outcome = self.file_system()?.write(&real, bytes);
        outcome.map_err(|error| format!("`{path}` was not written: {error}."))
    }

    pub fn list(&self, pattern: &str) -> Result<Vec<String>, String> {
        let (folder, rest) = pattern::split_folder(&self.root, pattern)?;
        let folder = self.locate(folder, Access::Looks)?;
        let mut files = self.file_system()?.list(&folder, rest, &self.cancel)?;
        files.retain(|real| self.admit(real, Access::Looks).is_ok());
        Ok(files.iter().map(|real| self.relative(real).display().to_string()).collect())
    }

    pub fn search(&self, pattern: &str, path: &str) -> Result<Found, String> {
        let real = self.locate(path, Access::Looks)?;
        let mut found = self.file_system()?.search(&real, pattern, &self.cancel)?;
        found.hits.retain(|hit| self.admit(&hit.path, Access::Looks).is_ok());
        for hit in &mut found.hits {
            hit.path = self.relative(&hit.path).into();
        }
        Ok(found)
    }

    /// Notes that the model knows this file to hold `bytes`.
    pub fn mark_seen(&mut self, path: &str, bytes: &[u8]) {
        let hash = disk::fingerprint(bytes);
        self.seen.insert(self.seen_key(path), hash);
        self.newly_seen = Some(Seen { path: path.into(), hash });
    }

    pub fn changed_since_seen(&self, path: &str, bytes: &[u8]) -> bool {
        match self.seen.get(&self.seen_key(path)) {
            Some(seen) => *seen != disk::fingerprint(bytes),
            None => false,
        }
    }

    /// One key for all the ways to write a file's path.
    fn seen_key(&self, path: &str) -> PathBuf {
        disk::resolve(&self.root.join(path)).unwrap_or_default()
    }

    pub fn take_newly_seen(&mut self) -> Option<Seen> {
        self.newly_seen.take()
    }

    /// The person may have changed a file while no harness ran, and `write` should still notice.
    pub fn remember_files(&mut self, events: &[Event]) {
        for event in events {
            if let Event::ToolResult { seen: Some(seen), .. } = event {
                self.seen.insert(self.seen_key(&seen.path), seen.hash);
            }
        }
    }
}
