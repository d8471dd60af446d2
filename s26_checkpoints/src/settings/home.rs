//! The user's own folder. No repository comes with it, and no tool may touch it.

use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};
use std::{env, fs, io};

#[derive(Clone)]
pub struct Home {
    pub folder: PathBuf,
    /// The user's `~`, where several harnesses look for `.agents/skills`.
    pub user: PathBuf,
}

impl Home {
    pub fn find() -> Home {
        let user = env::home_dir().unwrap_or("/".into());
        let named =
            |name: &str| env::var_os(name).filter(|path| !path.is_empty()).map(PathBuf::from);
        let config = named("XDG_CONFIG_HOME")
            .filter(|path| path.is_absolute())
            .unwrap_or(user.join(".config"));
        let folder = named("HARNESS_HOME").unwrap_or(config.join("harness"));
        Home {
            folder: std::path::absolute(&folder).unwrap_or(folder),
            user: user.canonicalize().unwrap_or(user),
        }
    }

    /// Only its owner can open it, since it may come to hold a key.
    pub fn create(&self) -> io::Result<()> {
        fs::DirBuilder::new().recursive(true).mode(0o700).create(&self.folder)
    }

    pub fn settings_file(&self) -> PathBuf {
        self.folder.join("settings.json")
    }

    pub fn history_file(&self) -> PathBuf {
        self.folder.join("history")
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
