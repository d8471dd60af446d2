//! A task is a folder: what to ask, the files to start from, and a check of the result.

use std::path::{Path, PathBuf};

use crate::plumbing::error::Error;
use crate::plumbing::file_tree::FileTree;
use crate::plumbing::scratch::Scratch;
use crate::plumbing::{disk, walk};

const MAX_TASKS: usize = 1_000;
const MAX_TEXT_BYTES: usize = 1 << 20;

pub struct EvalTask {
    pub name: String,
    pub folder: PathBuf,
    /// `task.md`, which is all that the agent is told.
    pub request: String,
    /// `check.sh`. It is read before any agent runs, so none can change it.
    pub check: String,
    /// `workspace/`.
    files: FileTree,
}

/// `folder` is one task, or holds several. A mistake in the last is found before the first has cost anything.
pub fn read_all(folder: &Path) -> Result<Vec<EvalTask>, Error> {
    let refuse = |why: &str| Error::Usage(format!("--eval {}: {why}", folder.display()));
    let real = folder.canonicalize().map_err(|error| refuse(&error.to_string()))?;
    if real.join("task.md").exists() {
        return Ok(vec![EvalTask::read(&real)?]);
    }
    let mut folders = walk::entries(&real);
    folders.retain(|path| path.is_dir() && !name_of(path).starts_with('.'));
    if folders.is_empty() || folders.len() > MAX_TASKS {
        return Err(refuse(&format!(
            "it must hold from 1 to {MAX_TASKS} folders, each with task.md, check.sh and workspace/"
        )));
    }
    folders.iter().map(|path| EvalTask::read(path)).collect()
}

impl EvalTask {
    fn read(folder: &Path) -> Result<EvalTask, Error> {
        Ok(EvalTask {
            name: name_of(folder),
            folder: folder.into(),
            request: read_text(&folder.join("task.md"))?.trim().into(),
            check: read_text(&folder.join("check.sh"))?,
            files: FileTree::list(&folder.join("workspace")).map_err(Error::Usage)?,
        })
    }

    /// Each trial starts from the same files, in a temporary folder far from the check.
    pub fn fresh_copy(&self) -> Result<Scratch, Error> {
        let copy = Scratch::new().map_err(Error::Fatal)?;
        self.files.copy_to(copy.folder()).map_err(Error::Fatal)?;
        Ok(copy)
    }
}

fn name_of(folder: &Path) -> String {
    folder.file_name().unwrap_or_default().display().to_string()
}

fn read_text(path: &Path) -> Result<String, Error> {
    let refuse = |why: &str| Error::Usage(format!("{}: {why}", path.display()));
    let bytes = disk::read(path).map_err(|error| refuse(&error.to_string()))?;
    let bytes = bytes.ok_or(refuse("there is no such file, and every task needs one"))?;
    let text = String::from_utf8(bytes).map_err(|_| refuse("it is not UTF-8 text"))?;
    let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n");
    // An empty check would pass.
    if text.trim().is_empty() || text.len() > MAX_TEXT_BYTES {
        return Err(refuse("it must hold some text, and at most 1 MiB"));
    }
    Ok(text)
}
