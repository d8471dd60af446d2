//! Walks folders in a fixed order, each once however many links lead to it, and never for long.

use std::collections::{BTreeSet, HashSet, VecDeque};
use std::fs;
use std::path::{Path, PathBuf};

pub const MAX_FOLDERS: usize = 2_000;

pub struct Walk {
    /// The nearest come first.
    pub folders: Vec<PathBuf>,
    /// False if it stopped at `MAX_FOLDERS`.
    pub is_complete: bool,
}

/// `roots`, and the folders below them that `is_wanted`, which is also given their depth.
pub fn folders(roots: Vec<PathBuf>, is_wanted: &dyn Fn(&Path, u32) -> bool) -> Walk {
    let mut open: VecDeque<(PathBuf, u32)> = roots.into_iter().map(|root| (root, 0)).collect();
    let mut visited = HashSet::new();
    let mut folders = Vec::new();
    while let Some((folder, depth)) = open.pop_front() {
        let Ok(real) = folder.canonicalize() else { continue };
        if !real.is_dir() || !visited.insert(real) {
            continue;
        }
        if folders.len() == MAX_FOLDERS {
            return Walk { folders, is_complete: false };
        }
        for path in entries(&folder) {
            let is_bulk = path.ends_with(".git") || path.ends_with("node_modules");
            if !is_bulk && path.is_dir() && is_wanted(&path, depth + 1) {
                open.push_back((path, depth + 1));
            }
        }
        folders.push(folder);
    }
    Walk { folders, is_complete: true }
}

/// What is in `folder`, as far as it can be read.
pub fn entries(folder: &Path) -> BTreeSet<PathBuf> {
    fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path()).collect()
}
