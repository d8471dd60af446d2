//! The folder of one workspace's notes. Each note is a file, and there is no file for the index, so
//! two sessions can collide only by using one name.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use crate::features::memory::note::Note;
use crate::features::prompt::text_file;
use crate::os::sync::lock;
use crate::os::{disk, text};
use crate::workspace::Workspace;

pub const MAX_DESCRIPTION_BYTES: usize = 200;

pub struct Notebook {
    folder: PathBuf,
    /// The content of each note that this session has recalled or written.
    seen: Mutex<BTreeMap<String, String>>,
}

impl Notebook {
    pub fn new(folder: &Path) -> Notebook {
        Notebook { folder: folder.into(), seen: Mutex::default() }
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    /// The newest first.
    pub fn names(&self) -> Vec<String> {
        let mut notes = Vec::new();
        for entry in fs::read_dir(&self.folder).into_iter().flatten().flatten() {
            let written = entry.metadata().and_then(|file| file.modified()).ok();
            if let Some(name) = entry.file_name().to_string_lossy().strip_suffix(".md")
                && self.path_of(name).is_ok()
            {
                notes.push((Reverse(written), name.to_string()));
            }
        }
        notes.sort();
        notes.into_iter().map(|(_, name)| name).collect()
    }

    /// A name can be nothing but a file in this folder.
    fn path_of(&self, name: &str) -> Result<PathBuf, String> {
        let is_odd = |letter: char| letter.is_control() || letter == '/';
        if name.is_empty() || name.len() > 120 || name.starts_with('.') || name.contains(is_odd) {
            return Err("A note's name is 1 to 120 bytes, with no `/`, and no `.` first.".into());
        }
        Ok(self.folder.join(format!("{name}.md")))
    }

    pub fn read(&self, name: &str) -> Result<Option<Note>, String> {
        match text_file::read(&self.path_of(name)?, &self.folder) {
            Ok(file) => Ok(file.map(|file| Note::parse(&file))),
            Err(why) => Err(format!("{name}.md cannot be read: {why}")),
        }
    }

    /// What the index says of a note. The person may have pasted a secret into it.
    pub fn summary(&self, name: &str, workspace: &Workspace) -> String {
        let description = self.read(name).map(|note| note.map(|note| note.description));
        let description = description.unwrap_or_else(Some).unwrap_or_default();
        workspace.secrets().look_once();
        text::clip(&workspace.secrets().redact(description), MAX_DESCRIPTION_BYTES)
    }

    pub fn mark_seen(&self, name: &str, note: &Note) {
        lock(&self.seen).insert(name.into(), note.content());
    }

    pub fn forget_what_was_seen(&self) {
        lock(&self.seen).clear();
    }

    /// The content that a write would replace. It is refused unless this session has seen that content,
    /// which another session or the person may have written a moment ago.
    pub fn before_write(&self, name: &str) -> Result<String, String> {
        let Some(old) = self.read(name)? else { return Ok(String::new()) };
        if lock(&self.seen).get(name) != Some(&old.content()) {
            return Err(format!(
                "Not saved: `{name}` holds text that you have not seen. Recall it first, or choose another name."
            ));
        }
        Ok(old.content())
    }

    pub fn write(&self, name: &str, note: &Note) -> Result<(), String> {
        let path = self.path_of(name)?;
        let fail = |error| format!("Not saved: {error}. Tell the user.");
        disk::create_private(&self.folder).map_err(fail)?;
        // Held from the check to the write, so that no other harness comes between them.
        let _lock = disk::lock_beside(&path).map_err(fail)?;
        self.before_write(name)?;
        let markdown = note.to_markdown();
        disk::write(&path, markdown.as_bytes()).map_err(fail)?;
        self.mark_seen(name, &Note::parse(&markdown));
        Ok(())
    }

    pub fn remove(&self, name: &str) -> Result<(), String> {
        fs::remove_file(self.path_of(name)?)
            .map_err(|error| format!("`{name}` was not forgotten: {error}. Tell the user."))
    }
}
