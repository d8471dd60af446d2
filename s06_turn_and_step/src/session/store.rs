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
    let found = journal::newest_with(&root.join(".harness/sessions"), "\"user/message\"");
    found.ok_or(Error::Usage("this workspace has no session to continue".into()))
}
