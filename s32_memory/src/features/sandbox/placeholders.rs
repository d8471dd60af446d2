//! Keeps a command from making a protected path that does not exist yet.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Mutex;

use crate::os::disk;
use crate::os::sync::lock;

/// Empty folders that were made to mount on. Removing one would unmount it in every sandbox,
/// so each user holds a shared lock on it, and the last to leave removes it.
#[derive(Default)]
pub struct Placeholders(Mutex<BTreeMap<PathBuf, File>>);

impl Placeholders {
    /// Makes `path` read-only inside. If there is none, a command cannot make it either.
    pub fn protect(&self, bwrap: &mut Command, path: &Path) {
        self.make(path);
        bwrap.arg("--ro-bind").args([path, path]);
    }

    pub fn make(&self, path: &Path) {
        let _ = fs::DirBuilder::new().mode(0o777 | disk::STICKY).create(path);
        if disk::is_placeholder(path)
            && let Ok(folder) = File::open(path)
            && folder.lock_shared().is_ok()
        {
            lock(&self.0).insert(path.into(), folder);
        }
    }
}

impl Drop for Placeholders {
    fn drop(&mut self) {
        for (path, folder) in lock(&self.0).iter().rev() {
            if folder.unlock().is_ok() && folder.try_lock().is_ok() {
                let _ = fs::remove_dir(path);
            }
        }
    }
}
