//! Where a workspace's logs are kept: in the user's folder, where the agent does not work.

use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::time::{SystemTime, UNIX_EPOCH};

use crate::os::error::Error;
use crate::os::{disk, fingerprint, git, text};
use crate::session::journal;

#[derive(Clone)]
pub struct Store {
    folder: PathBuf,
    /// Where earlier releases wrote. What is there can be continued, and no new log goes there.
    old_folder: PathBuf,
    root: PathBuf,
    user_folder: PathBuf,
}

impl Store {
    pub fn new(user_folder: &Path, workspace: &Path) -> Store {
        let root = workspace.canonicalize().unwrap_or(workspace.into());

        Store {
            folder: user_folder.join("sessions").join(key_of(&root)),
            old_folder: root.join(".harness/sessions"),
            root,
            user_folder: user_folder.into(),
        }
    }

    /// The path that the person `named`, or else one of ours.
    pub fn new_log(&self, named: Option<&Path>) -> Result<PathBuf, Error> {
        if let Some(path) = named {
            return Ok(path.into());
        }
        match disk::create_private(&self.folder) {
            Ok(()) => Ok(fresh_path(&self.folder)),
            Err(error) => Err(journal::unwritable(&self.folder, error)),
        }
    }

    /// Oldest first.
    pub fn logs(&self) -> Vec<PathBuf> {
        oldest_first(&[&self.folder, &self.old_folder])
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    /// Those of the folders above the workspace, up to its repository's root.
    pub fn above(&self) -> Vec<Store> {
        let top = git::repository(&self.root).unwrap_or(&self.root);
        let folders = self.root.ancestors().skip(1).take_while(|folder| folder.starts_with(top));
        folders.map(|folder| Store::new(&self.user_folder, folder)).collect()
    }

    /// The log written last, of those in which something was said.
    pub fn latest_log(&self) -> Result<PathBuf, Error> {
        let latest = |store: &Store| store.logs().into_iter().rfind(|log| has_a_message(log));
        let found = latest(self).or_else(|| self.above().iter().find_map(latest));
        found.ok_or(Error::Usage("this workspace has no session to continue".into()))
    }
}

/// A workspace's name, for people, and a hash of its real path, to tell apart two of one name.
pub fn key_of(root: &Path) -> String {
    let name = root.file_name().unwrap_or_default().to_string_lossy();
    format!("{}-{:016x}", text::head(&name, 64), fingerprint::of(root.as_os_str().as_bytes()))
}

/// Searches and does not parse, because a damaged log must be reported, not passed over.
fn has_a_message(log: &Path) -> bool {
    let Ok(bytes) = fs::read(log) else { return true };
    // A hook speaks even in a session that the person left at once.
    let is_from_a_hook = |line: &str| line.contains(r#""source":"hook""#);
    String::from_utf8_lossy(&bytes)
        .lines()
        .any(|line| line.contains(r#""user/message""#) && !is_from_a_hook(line))
}

/// The children of `ID.jsonl` keep their logs in `ID/`.
pub fn children_folder(log: &Path) -> PathBuf {
    log.with_extension(if log.extension().is_some() { "" } else { "children" })
}

pub fn new_child_log(parent: &Path, name: &str) -> PathBuf {
    let mut number = 1;
    loop {
        let path = children_folder(parent).join(format!("{name}-{number}.jsonl"));
        if !path.exists() {
            return path;
        }
        number += 1;
    }
}

/// Whether `path` is `log` or the log of one of its children.
pub fn is_part_of(log: &Path, path: &Path) -> bool {
    let is_log = path.extension().is_some_and(|extension| extension == "jsonl");
    path == log || (is_log && path.starts_with(children_folder(log)))
}

pub fn now_ms() -> u64 {
    SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_millis() as u64
}

/// A name that nothing in `folder` has, made of the time and of this process's number.
pub fn fresh_path(folder: &Path) -> PathBuf {
    let mut paths =
        (now_ms()..).map(|time| folder.join(format!("{time}-{}.jsonl", std::process::id())));
    paths.find(|path| !path.exists()).expect("the times do not run out")
}

/// The journals in `folders`, by when each was last written.
fn oldest_first(folders: &[&Path]) -> Vec<PathBuf> {
    let mut paths = Vec::new();
    for entries in folders.iter().flat_map(fs::read_dir) {
        paths.extend(entries.flatten().map(|entry| entry.path()));
    }
    paths.retain(|path| path.extension().is_some_and(|end| end == "jsonl") && path.is_file());
    paths.sort_by_key(|path| (path.metadata().and_then(|file| file.modified()).ok(), path.clone()));
    paths
}
