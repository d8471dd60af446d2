//! The workspace's files, by the paths that the model writes.

use std::collections::BTreeSet;
use std::fs::File;
use std::path::{Path, PathBuf};

use crate::os::{disk, fingerprint};
use crate::session::event::Event;
use crate::session::records::Seen;
use crate::workspace::Workspace;
use crate::workspace::boundary::Access;
use crate::workspace::search::listing::Found;
use crate::workspace::search::pattern;

impl Workspace {
    /// Where `path` really leads, through any links, if tools may go there.
    pub fn locate(&self, path: &str, access: Access) -> Result<PathBuf, String> {
        let given = self.saved_result(path).unwrap_or(self.root.join(path));
        let real = disk::resolve(&given)
            .map_err(|error| format!("`{path}` cannot be used: {error}. Use another path."))?;
        let refuse = |why| format!("`{path}` {why}, so it is off limits. Do without it.");
        // Both names count: `.env` may be a link, and a link may lead to `.env`.
        self.admit(&real, access).map_err(refuse)?;
        self.check(&given, access).map_err(refuse)?;
        Ok(real)
    }

    /// A real path as the model should write it.
    pub fn relative<'a>(&self, real: &'a Path) -> &'a Path {
        self.name_of_saved(real).or(real.strip_prefix(&self.root).ok()).unwrap_or(real)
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
        outcome.map_err(|error| {
            format!("`{path}` was not written: {error}. Fix that, or tell the user.")
        })
    }

    /// Held from reading a file to writing it, so that two harnesses cannot lose each other's change.
    pub fn lock(&self, path: &str) -> Result<Option<File>, String> {
        let lock = disk::resolve(&self.root.join(path)).and_then(|real| disk::lock_beside(&real));
        lock.map_err(|error| format!("`{path}` cannot be used: {error}. Tell the user."))
    }

    pub fn list(&self, pattern: &str) -> Result<Found<String>, String> {
        let mut paths = BTreeSet::new();
        let mut gaps = BTreeSet::new();
        for (folder, rest) in pattern::by_folder(&self.root, pattern)? {
            let folder = self.locate(&folder, Access::Looks)?;
            let mut found = self.file_system()?.list(&folder, &rest, &self.cancel)?;
            found.items.retain(|name| self.admit(&folder.join(name), Access::Looks).is_ok());
            for name in found.items {
                paths.insert(self.relative(&folder).join(name).display().to_string());
            }
            gaps.extend(found.gaps);
        }
        Ok(Found { items: paths.into_iter().collect(), gaps })
    }

    pub fn search(
        &self,
        pattern: &str,
        path: &str,
        context: usize,
    ) -> Result<Found<String>, String> {
        let real = self.locate(path, Access::Looks)?;
        let mut found = self.file_system()?.search(&real, pattern, &self.cancel)?;
        found.items.retain(|hit| self.admit(&hit.path, Access::Looks).is_ok());
        self.secrets.look();
        found.items.iter_mut().for_each(|hit| hit.redact(&self.secrets));
        Ok(Found { items: self.show_hits(&found.items, context), gaps: found.gaps })
    }

    /// Notes that the model knows this file to hold `bytes`, up to the line `unread`.
    pub fn mark_seen(&mut self, path: &str, bytes: &[u8], unread: Option<usize>) {
        self.adopt_seen(Seen { path: path.into(), hash: fingerprint::of(bytes), unread });
    }

    /// The same, for a page from line `first`. It adds to what is known only if it leaves no gap.
    pub fn mark_page_seen(
        &mut self,
        path: &str,
        bytes: &[u8],
        first: usize,
        stops_at: Option<usize>,
    ) {
        let is_known = self.seen(path).is_some() && !self.changed_since_seen(path, bytes);
        let mut unread = if is_known { self.unread(path) } else { Some(1) };
        if let Some(line) = unread
            && first <= line
        {
            unread = stops_at;
        }
        self.mark_seen(path, bytes, unread);
    }

    pub fn changed_since_seen(&self, path: &str, bytes: &[u8]) -> bool {
        self.seen(path).is_some_and(|seen| seen.hash != fingerprint::of(bytes))
    }

    /// Where the model left off, if it has read only part of the file.
    pub fn unread(&self, path: &str) -> Option<usize> {
        self.seen(path)?.unread
    }

    /// For when results were taken back from the model, and any file may have been among them.
    pub fn mark_all_unread(&mut self) {
        for seen in self.seen.values_mut() {
            seen.unread = Some(1);
        }
    }

    fn seen(&self, path: &str) -> Option<&Seen> {
        self.seen.get(&self.seen_key(path))
    }

    /// One key for all the ways to write a file's path.
    fn seen_key(&self, path: &str) -> PathBuf {
        disk::resolve(&self.root.join(path)).unwrap_or_default()
    }

    pub fn take_newly_seen(&mut self) -> Option<Seen> {
        self.newly_seen.take()
    }

    /// Takes over what a call has read in a copy of this workspace.
    pub fn adopt_seen(&mut self, seen: Seen) {
        self.newly_seen = Some(seen.clone());
        self.seen.insert(self.seen_key(&seen.path), seen);
    }

    pub fn forget_files(&mut self) {
        self.seen.clear();
    }

    /// The person may have changed a file while no harness ran, and `write` should still notice.
    pub fn remember_files(&mut self, events: &[Event]) {
        for event in events {
            if let Event::ToolResult { seen: Some(seen), .. } = event {
                self.seen.insert(self.seen_key(&seen.path), seen.clone());
            } else if let Event::RequestRefused {} | Event::ContextBack { .. } = event {
                self.mark_all_unread();
            }
        }
    }
}
