//! Says what a snapshot holds, and what it left out, whatever bytes the files' names are made of.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::UNIX_EPOCH;

use serde::{Deserialize, Serialize};

/// Files and folders, by `name_of`, each with the reason why it was left out.
pub type Reasons = BTreeMap<String, String>;

pub struct Snapshot {
    pub files: BTreeMap<PathBuf, Saved>,
    notes: Notes,
    /// Paths that it left out, but learned about from another snapshot.
    adopted: BTreeSet<PathBuf>,
}

#[derive(Clone, PartialEq)]
pub struct Saved {
    pub blob: String,
    /// `None` for a link, whose blob is where it leads.
    pub mode: Option<u32>,
}

/// What a git tree cannot hold. It is the message of the snapshot's commit.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Notes {
    /// Of a file's permissions, git keeps only whether it may be run.
    pub usual_mode: u32,
    pub other_modes: BTreeMap<String, u32>,
    pub left_out: Reasons,
    /// The names of what was left out, by `identity`.
    pub identities: BTreeMap<String, String>,
}

impl Snapshot {
    /// Reads the output of `git cat-file commit` and of `git ls-tree -r -z`.
    pub(crate) fn parse(commit: &[u8], tree: &[u8]) -> Option<Snapshot> {
        let (_, message) = str::from_utf8(commit).ok()?.split_once("\n\n")?;
        let notes: Notes = serde_json::from_str(message).ok()?;
        let mut files = BTreeMap::new();
        for line in tree.split(|byte| *byte == 0).filter(|line| !line.is_empty()) {
            let tab = line.iter().position(|byte| *byte == b'\t')?;
            let (kind, blob) = str::from_utf8(&line[..tab]).ok()?.split_once(" blob ")?;
            let path = Path::new(OsStr::from_bytes(&line[tab + 1..]));
            let mode = notes.other_modes.get(&name_of(path)).copied().unwrap_or(notes.usual_mode);
            files.insert(
                path.into(),
                Saved { blob: blob.into(), mode: (kind != "120000").then_some(mode) },
            );
        }
        Some(Snapshot { files, notes, adopted: BTreeSet::new() })
    }

    /// The files that only one of the two has, or whose bytes or permissions differ.
    pub fn differences(&self, other: &Snapshot) -> BTreeSet<PathBuf> {
        let paths = self.files.keys().chain(other.files.keys());
        paths.filter(|path| !self.agrees_with(other, path)).cloned().collect()
    }

    pub fn agrees_with(&self, other: &Snapshot, path: &Path) -> bool {
        self.files.get(path) == other.files.get(path)
    }

    /// Why the snapshot says nothing of `path`. Otherwise a file that it lacks did not exist.
    pub fn why_left_out(&self, path: &Path) -> Option<&String> {
        if self.files.contains_key(path) || self.adopted.contains(path) {
            return None;
        }
        path.ancestors().find_map(|path| self.notes.left_out.get(&name_of(path)))
    }

    pub fn left_out(&self) -> &Reasons {
        &self.notes.left_out
    }

    /// Whether there was anything at `path`, saved or not.
    pub fn knows_of(&self, path: &Path) -> bool {
        let first_file = self.files.range(path.to_path_buf()..).next();
        first_file.is_some_and(|(file, _)| file.starts_with(path))
            || self.why_left_out(path).is_some()
            || self.notes.left_out.keys().any(|name| Path::new(name).starts_with(path))
    }

    /// Takes what `other` knows of `path`, which may be that there was no such file.
    pub fn adopt(&mut self, path: &Path, other: &Snapshot) {
        self.files.extend(other.files.get(path).map(|saved| (path.into(), saved.clone())));
        self.adopted.insert(path.into());
    }

    /// The old name of `path`, if the snapshot left it out, or a folder that it is in, and that was renamed.
    pub fn renamed_from(&self, root: &Path, path: &Path) -> Option<&String> {
        path.ancestors().find_map(|path| {
            let old = self.notes.identities.get(&identity(&root.join(path))?)?;
            (*old != name_of(path)).then_some(old)
        })
    }
}

/// What a file keeps when it is renamed. Its number alone would not do, since that is used again.
pub(crate) fn identity(path: &Path) -> Option<String> {
    let file = path.symlink_metadata().ok()?;
    let birth = file.created().ok()?.duration_since(UNIX_EPOCH).ok()?;
    Some(format!("{} {}", file.ino(), birth.as_nanos()))
}

/// A path as one line of text, which no other path shares.
pub fn name_of(path: &Path) -> String {
    match path.to_str() {
        Some(text) if !text.contains(|letter: char| letter == '\\' || letter.is_control()) => {
            text.into()
        }
        _ => path.as_os_str().as_bytes().escape_ascii().to_string(),
    }
}
