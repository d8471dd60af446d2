//! Where a workspace keeps its logs.

use std::path::{Path, PathBuf};
use std::{fs, io};

use crate::plumbing::error::Error;
use crate::plumbing::{git, journal};

/// Makes `.harness/NAME`, which git will ignore.
pub fn make_folder(root: &Path, name: &str) -> io::Result<PathBuf> {
    git::make_ignored_folder(&root.join(".harness"))?;
    let folder = root.join(".harness").join(name);
    fs::create_dir_all(&folder)?;
    Ok(folder)
}

/// The path that the person `named`, or else one of ours.
pub fn new_log(named: Option<&Path>, root: &Path) -> Result<PathBuf, Error> {
    if let Some(path) = named {
        return Ok(path.into());
    }
    match make_folder(root, "sessions") {
        Ok(folder) => Ok(journal::fresh_path(&folder)),
        Err(error) => Err(journal::unwritable(&root.join(".harness"), error)),
    }
}

/// The log written last, of those in which something was said.
pub fn latest_log(root: &Path) -> Result<PathBuf, Error> {
    // A hook speaks even in a session that the person left at once.
    let found = journal::newest_with(
        &root.join(".harness/sessions"),
        "\"user/message\"",
        "\"source\":\"hook\"",
    );
    found.ok_or(Error::Usage("this workspace has no session to continue".into()))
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

/// Oldest first.
pub fn logs(root: &Path) -> Vec<PathBuf> {
    journal::oldest_first(&root.join(".harness/sessions"))
}
