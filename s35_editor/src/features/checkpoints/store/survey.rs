//! Notes what a git tree cannot say: each file's permissions, and all that is on the disk but not in the snapshot.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::ffi::OsStr;
use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use crate::features::checkpoints::store::snapshot::{Notes, identity, name_of};

/// A folder with no saved file is left out as a whole if it holds more than this.
const MAX_SMALL_FOLDER: usize = 32;

/// Gives the caller's reason to leave out a path, if it has one.
pub type Veto<'a> = &'a dyn Fn(&Path) -> Option<&'static str>;

/// `refused` are the files that were listed and could not be `kept`.
pub fn notes(
    root: &Path,
    kept: &[&Path],
    refused: &HashMap<&Path, &'static str>,
    veto: Veto,
) -> Notes {
    let files: HashSet<&OsStr> = kept.iter().map(|path| path.as_os_str()).collect();
    let mut folders: HashSet<&OsStr> = HashSet::new();
    for path in kept.iter().chain(refused.keys()) {
        for folder in path.ancestors().skip(1) {
            if !folders.insert(folder.as_os_str()) {
                break;
            }
        }
    }
    let mut notes = Notes::default();
    let mut modes = Vec::new();
    let mut waiting = vec![PathBuf::new()];
    while let Some(folder) = waiting.pop() {
        for entry in fs::read_dir(root.join(&folder)).into_iter().flatten().flatten() {
            let path = folder.join(entry.file_name());
            let file = entry.metadata().ok();
            if files.contains(path.as_os_str()) {
                modes.extend(
                    file.filter(|file| file.is_file()).map(|file| (path, file.mode() & 0o7777)),
                );
                continue;
            }
            let closed = veto(&path).or(path.ends_with(".git").then_some("git's own"));
            let is_folder = file.is_some_and(|file| file.is_dir());
            let is_entered = match closed {
                Some(_) => is_folder && holds_any(kept, &path),
                None => {
                    is_folder && (folders.contains(path.as_os_str()) || is_small(&entry.path()))
                }
            };
            if is_entered {
                waiting.push(path);
                continue;
            }
            let reason = closed.or(refused.get(path.as_path()).copied());
            notes.left_out.insert(name_of(&path), reason.unwrap_or("ignored").into());
            notes.identities.extend(identity(&entry.path()).map(|id| (id, name_of(&path))));
        }
    }
    let mut counts: BTreeMap<u32, usize> = BTreeMap::new();
    for (_, mode) in &modes {
        *counts.entry(*mode).or_default() += 1;
    }
    let usual = counts.into_iter().max_by_key(|(_, count)| *count);
    notes.usual_mode = usual.map_or(0o644, |(mode, _)| mode);
    modes.retain(|(_, mode)| *mode != notes.usual_mode);
    notes.other_modes = modes.iter().map(|(path, mode)| (name_of(path), *mode)).collect();
    notes
}

fn holds_any(paths: &[&Path], folder: &Path) -> bool {
    paths.iter().any(|path| path.starts_with(folder))
}

/// False if any of it cannot be read.
fn is_small(folder: &Path) -> bool {
    let mut waiting = vec![folder.to_path_buf()];
    let mut count = 0;
    while let Some(folder) = waiting.pop() {
        let Ok(entries) = fs::read_dir(folder) else { return false };
        for entry in entries.flatten() {
            count += 1;
            if count > MAX_SMALL_FOLDER {
                return false;
            }
            if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
                waiting.push(entry.path());
            }
        }
    }
    true
}
