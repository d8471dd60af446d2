//! Puts files back one whole file at a time, never through a link, and never over anything that is
//! not saved. `git checkout` promises none of that, so we fetch the bytes and write them ourselves.

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Read, Write};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{OpenOptionsExt, PermissionsExt, symlink};
use std::path::{Path, PathBuf};

use harness_llm::Cancel;

use crate::features::checkpoints::store::snapshot::{Saved, Snapshot};
use crate::features::checkpoints::store::{SnapshotStore, UNFINISHED};
use crate::os::walk;

impl SnapshotStore {
    /// Makes each path as it is in `plan`, where `None` means no file. `now` is a snapshot of this moment.
    /// Gives the paths that had to stay as they were, each with the reason.
    pub fn restore(
        &self,
        now: &Snapshot,
        plan: &BTreeMap<PathBuf, Option<Saved>>,
    ) -> Result<BTreeMap<PathBuf, String>, String> {
        let _lock = self.lock()?;
        let wanted: Vec<(&PathBuf, &Saved)> =
            plan.iter().filter_map(|(path, saved)| Some((path, saved.as_ref()?))).collect();
        let hashes: String = wanted.iter().map(|(_, saved)| format!("{}\n", saved.blob)).collect();
        let mut blobs = BufReader::new(self.run(
            &["cat-file", "--batch"],
            hashes.as_bytes(),
            &Cancel::default(),
        )?);
        let mut failures = BTreeMap::new();
        // Removals come first, since a file may stand where a folder has to go.
        for (path, saved) in plan {
            if now.files.contains_key(path)
                && saved.is_none()
                && let Err(error) = self.remove(path)
            {
                failures.insert(path.clone(), error.to_string());
            }
        }
        for (path, saved) in wanted {
            let outcome =
                next_blob(&mut blobs).and_then(|bytes| self.put(now, path, &bytes, saved.mode));
            if let Err(error) = outcome {
                failures.insert(path.clone(), error.to_string());
            }
        }
        Ok(failures)
    }

    /// Also removes the folders that this leaves empty.
    fn remove(&self, path: &Path) -> io::Result<()> {
        fs::remove_file(self.real(path)?)?;
        for folder in path.ancestors().skip(1) {
            if folder == Path::new("") || fs::remove_dir(self.root.join(folder)).is_err() {
                break;
            }
        }
        Ok(())
    }

    fn put(&self, now: &Snapshot, path: &Path, bytes: &[u8], mode: Option<u32>) -> io::Result<()> {
        let real = self.real(path)?;
        if real.symlink_metadata().is_ok() && !now.files.contains_key(path) {
            remove_empty_folders(&real)
                .map_err(|_| io::Error::other("something else is in its place"))?;
        }
        real.parent().map_or(Ok(()), fs::create_dir_all)?;
        let unfinished = real.with_file_name(UNFINISHED);
        let _ = fs::remove_file(&unfinished);
        let outcome =
            create(&unfinished, bytes, mode).and_then(|()| fs::rename(&unfinished, &real));
        if outcome.is_err() {
            let _ = fs::remove_file(&unfinished);
        }
        outcome
    }

    /// A link among a path's folders could lead anywhere.
    pub(crate) fn real(&self, path: &Path) -> io::Result<PathBuf> {
        if path.ancestors().skip(1).any(|folder| self.root.join(folder).is_symlink()) {
            return Err(io::Error::other("a link is in the place of its folder"));
        }
        Ok(self.root.join(path))
    }
}

fn create(path: &Path, bytes: &[u8], mode: Option<u32>) -> io::Result<()> {
    let Some(mode) = mode else { return symlink(OsStr::from_bytes(bytes), path) };
    let mut file = File::options().write(true).create_new(true).mode(0o600).open(path)?;
    file.write_all(bytes)?;
    file.set_permissions(fs::Permissions::from_mode(mode))
}

/// Fails if `path` is, or holds, anything but folders.
fn remove_empty_folders(path: &Path) -> io::Result<()> {
    if !path.is_symlink() {
        walk::entries(path).iter().try_for_each(|inner| remove_empty_folders(inner))?;
    }
    fs::remove_dir(path)
}

/// `git cat-file --batch` prints `HASH blob SIZE`, the bytes, and a line end.
fn next_blob(blobs: &mut BufReader<File>) -> io::Result<Vec<u8>> {
    let mut heading = String::new();
    blobs.read_line(&mut heading)?;
    let size = heading.split_whitespace().nth(2).and_then(|digits| digits.parse::<usize>().ok());
    let mut bytes = vec![0; size.ok_or(io::Error::other("its saved copy is missing"))? + 1];
    blobs.read_exact(&mut bytes)?;
    bytes.pop();
    Ok(bytes)
}
