//! The user's own folder. No repository comes with it, and no tool may touch it.

use std::path::{Path, PathBuf};

use harness_llm::Sources;

use crate::os::disk;
use crate::session::store;

#[derive(Clone)]
pub struct Home {
    pub folder: PathBuf,
    /// The user's `~`, where several harnesses look for `.agents/skills`.
    pub user: PathBuf,
    /// What the environment and `.env` say of the model.
    pub sources: Sources,
}

impl Home {
    pub fn find() -> Home {
        Home { folder: disk::user_folder(), user: disk::user_home(), sources: Sources::read() }
    }

    pub fn settings_file(&self) -> PathBuf {
        self.folder.join("settings.json")
    }

    /// The user's settings for one workspace. A saved answer goes here.
    pub fn workspace_file(&self, workspace: &Path) -> PathBuf {
        self.folder.join("workspaces").join(format!("{}.json", store::key_of(workspace)))
    }

    /// The record of trust is a copy of the text that was accepted, under the file's whole path.
    pub fn accepted_copy(&self, file: &Path) -> PathBuf {
        self.folder.join("trusted").join(file.strip_prefix("/").unwrap_or(file))
    }

    /// What tools must not reach. The last two may be links into a repository of dotfiles.
    pub fn private_paths(&self) -> Vec<PathBuf> {
        vec![self.folder.clone(), self.settings_file(), self.folder.join("trusted")]
    }
}
