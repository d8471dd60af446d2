//! A task is a folder: what to ask, the files to start from, and a check of the result.

use std::path::{Path, PathBuf};

use crate::evals::file_tree::{self, FileTree};
use crate::os::error::Error;

const MAX_TASKS: usize = 1_000;

pub struct EvalTask {
    pub name: String,
    pub folder: PathBuf,
    /// `task.md`, which is all that the agent is told.
    pub request: String,
    /// `workspace/`, of which each trial gets a copy.
    pub files: FileTree,
    /// `check.sh`. It is read before any agent runs, so none can change it.
    pub check: String,
}

/// `folder` is one task, or holds several. All are read now, before a trial has cost anything.
pub fn read_all(folder: &Path) -> Result<Vec<EvalTask>, Error> {
    let is_one_task = folder.join("task.md").exists();
    let folders = if is_one_task { vec![folder.into()] } else { file_tree::subfolders(folder) };
    if folders.is_empty() || folders.len() > MAX_TASKS {
        let name = folder.display();
        return Err(Error::Usage(format!("{name} must hold 1 to {MAX_TASKS} task folders")));
    }
    folders.iter().map(|folder| read(folder).map_err(Error::Usage)).collect()
}

fn read(folder: &Path) -> Result<EvalTask, String> {
    Ok(EvalTask {
        name: file_tree::name(folder),
        folder: folder.into(),
        request: file_tree::read_text(&folder.join("task.md"))?,
        files: FileTree::list(&folder.join("workspace"))?,
        check: file_tree::read_script(&folder.join("check.sh"))?,
    })
}
