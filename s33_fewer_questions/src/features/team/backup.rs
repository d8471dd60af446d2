//! Puts a set of files back as they were, and needs no room on the disk to do it.
//! It keeps hard links, so it undoes only what replaces or removes a file, as git does.

use std::collections::BTreeMap;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::SystemTime;
use std::{fs, io};

pub struct Backup {
    store: PathBuf,
    /// Sorted, so that a folder comes before what is in it.
    before: BTreeMap<PathBuf, Entry>,
}

#[derive(PartialEq)]
enum Entry {
    Missing,
    Folder,
    File { inode: u64, size: u64, modified: Option<SystemTime> },
}

impl Backup {
    /// `paths` are relative to `root`, and need not exist. `store` is a folder for the backup alone.
    pub fn take(root: &Path, paths: &[PathBuf], store: PathBuf) -> io::Result<Backup> {
        let mut before = BTreeMap::new();
        for path in paths.iter().flat_map(|path| path.ancestors()) {
            let path = root.join(path);
            let entry = entry_at(&path);
            before.insert(path, entry);
        }
        // A process that was killed may have left one.
        let _ = fs::remove_dir_all(&store);
        fs::create_dir_all(&store)?;
        let backup = Backup { store, before };
        for (number, (path, entry)) in backup.before.iter().enumerate() {
            // Some file systems have no links.
            if matches!(entry, Entry::File { .. })
                && fs::hard_link(path, backup.kept(number)).is_err()
            {
                fs::copy(path, backup.kept(number))?;
            }
        }
        Ok(backup)
    }

    /// The paths that are no longer as they were.
    pub fn changed(&self) -> Vec<&Path> {
        let changed = self.before.iter().filter(|(path, entry)| entry_at(path) != **entry);
        changed.map(|(path, _)| path.as_path()).collect()
    }

    pub fn restore(&self) -> io::Result<()> {
        // From the top down, so that nothing is removed through a link that has replaced a folder.
        for (path, entry) in &self.before {
            let now = entry_at(path);
            if matches!(now, Entry::File { .. }) && now != *entry {
                fs::remove_file(path)?;
            }
        }
        for (path, entry) in self.before.iter().rev() {
            if entry_at(path) == Entry::Folder && *entry != Entry::Folder {
                fs::remove_dir(path)?;
            }
        }
        for (number, (path, entry)) in self.before.iter().enumerate() {
            if entry_at(path) == Entry::Missing {
                match entry {
                    Entry::Missing => {}
                    Entry::Folder => fs::create_dir(path)?,
                    Entry::File { .. } => fs::rename(self.kept(number), path)?,
                }
            }
        }
        Ok(())
    }

    fn kept(&self, number: usize) -> PathBuf {
        self.store.join(number.to_string())
    }
}

impl Drop for Backup {
    fn drop(&mut self) {
        let _ = fs::remove_dir_all(&self.store);
    }
}

fn entry_at(path: &Path) -> Entry {
    match path.symlink_metadata() {
        Ok(found) if found.is_dir() => Entry::Folder,
        Ok(found) => {
            Entry::File { inode: found.ino(), size: found.len(), modified: found.modified().ok() }
        }
        Err(_) => Entry::Missing,
    }
}
