//! Where a workspace keeps its logs.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use crate::error::Error;
use crate::{log, session};

/// Makes `.harness/NAME`, in a folder that tells git to ignore it.
pub fn make_folder(workspace: &Path, name: &str) -> io::Result<PathBuf> {
    let home = workspace.join(".harness");
    fs::create_dir_all(home.join(name))?;
    match File::create_new(home.join(".gitignore")) {
        Ok(mut file) => file.write_all(b"*\n")?,
        Err(error) if error.kind() == io::ErrorKind::AlreadyExists => {}
        Err(error) => return Err(error),
    }
    Ok(home.join(name))
}

pub fn new_log(workspace: &Path) -> Result<PathBuf, Error> {
    let folder = make_folder(workspace, "sessions");
    let folder = folder.map_err(|error| session::unwritable(&workspace.join(".harness"), error))?;
    let mut paths =
        (log::now_ms()..).map(|time| folder.join(format!("{time}-{}.jsonl", std::process::id())));
    Ok(paths.find(|path| !path.exists()).expect("the times do not run out"))
}

/// The log written last, of those in which something was said.
pub fn latest_log(workspace: &Path) -> Result<PathBuf, Error> {
    let entries = fs::read_dir(workspace.join(".harness/sessions")).into_iter().flatten().flatten();
    let mut paths: Vec<PathBuf> = entries.map(|entry| entry.path()).collect();
    paths.retain(|path| path.extension().is_some_and(|end| end == "jsonl") && path.is_file());
    paths.sort_by_key(|path| (path.metadata().and_then(|file| file.modified()).ok(), path.clone()));
    // A search and not a parse: a damaged log must be reported, not passed over.
    let has_message = |path: &PathBuf| match fs::read(path) {
        Ok(bytes) => String::from_utf8_lossy(&bytes).contains("\"user/message\""),
        Err(_) => true,
    };
    let nothing = || Error::Usage("this workspace has no session to continue".into());
    paths.into_iter().rfind(has_message).ok_or_else(nothing)
}

/// The children of `ID.jsonl` keep their logs in `ID/`.
fn children_folder(log: &Path) -> PathBuf {
    log.with_extension(if log.extension().is_some() { "" } else { "children" })
}

pub fn new_child_log(parent: &Path, name: &str) -> PathBuf {
    let mut paths =
        (1_u64..).map(|number| children_folder(parent).join(format!("{name}-{number}.jsonl")));
    paths.find(|path| !path.exists()).expect("the numbers do not run out")
}

/// Whether `path` is `log` or the log of one of its children.
pub fn is_part_of(log: &Path, path: &Path) -> bool {
    let is_log = path.extension().is_some_and(|extension| extension == "jsonl");
    path == log || (is_log && path.starts_with(children_folder(log)))
}
