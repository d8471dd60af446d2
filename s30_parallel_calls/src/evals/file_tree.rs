//! Reads and copies a folder of bounded size, with its modes, and its links as links.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};

use crate::os::{disk, walk};

const MAX_ENTRIES: usize = 20_000;
const MAX_BYTES: u64 = 1 << 30;
const MAX_TEXT_BYTES: usize = 1 << 20;

pub struct FileTree {
    root: PathBuf,
    /// Relative to the root. A folder comes before what it holds.
    entries: Vec<(PathBuf, fs::FileType)>,
}

impl FileTree {
    pub fn list(root: &Path) -> Result<FileTree, String> {
        let mut tree = FileTree { root: root.into(), entries: Vec::new() };
        let mut bytes = 0;
        let mut open = vec![PathBuf::new()];
        while let Some(folder) = open.pop() {
            let unreadable = |error| format!("{}: {error}", root.join(&folder).display());
            for entry in fs::read_dir(root.join(&folder)).map_err(unreadable)? {
                let entry = entry.map_err(unreadable)?;
                let metadata = entry.metadata().map_err(unreadable)?;
                let path = folder.join(entry.file_name());
                if metadata.is_dir() {
                    open.push(path.clone());
                } else if !metadata.is_file() && !metadata.is_symlink() {
                    return Err(format!(
                        "{}: it is not a file, a folder or a link",
                        entry.path().display()
                    ));
                }
                bytes += metadata.len();
                tree.entries.push((path, metadata.file_type()));
                if tree.entries.len() > MAX_ENTRIES || bytes > MAX_BYTES {
                    return Err(format!(
                        "{}: it may hold at most {MAX_ENTRIES} files and 1 GiB",
                        root.display()
                    ));
                }
            }
        }
        Ok(tree)
    }

    pub fn copy_to(&self, folder: &Path) -> Result<(), String> {
        for (path, kind) in &self.entries {
            let (from, to) = (self.root.join(path), folder.join(path));
            let outcome = if kind.is_dir() {
                fs::create_dir_all(&to)
            } else if kind.is_symlink() {
                fs::read_link(&from).and_then(|target| symlink(target, &to))
            } else {
                fs::copy(&from, &to).map(drop)
            };
            outcome.map_err(|error| {
                format!("{} was not copied to {}: {error}", from.display(), to.display())
            })?;
        }
        Ok(())
    }
}

/// In order, and without the hidden ones.
pub fn subfolders(folder: &Path) -> Vec<PathBuf> {
    let is_wanted = |path: &PathBuf| path.is_dir() && !name(path).starts_with('.');
    walk::entries(folder).into_iter().filter(is_wanted).collect()
}

pub fn name(path: &Path) -> String {
    path.file_name().unwrap_or_default().display().to_string()
}

/// Trimmed, and with plain line ends. An empty file is refused.
pub fn read_text(path: &Path) -> Result<String, String> {
    let refuse = |why: &str| format!("{}: {why}", path.display());
    let bytes = disk::read(path).map_err(|error| refuse(&error.to_string()))?;
    let bytes = bytes.ok_or(refuse("there is no such file"))?;
    let text = String::from_utf8(bytes).map_err(|_| refuse("it is not UTF-8 text"))?;
    let text = text.trim_start_matches('\u{feff}').trim().replace("\r\n", "\n");
    if text.is_empty() || text.len() > MAX_TEXT_BYTES {
        return Err(refuse("it must hold some text, and at most 1 MiB"));
    }
    Ok(text)
}

/// The same, for a script that bash will be given as text, and whose `#!` line is then only a comment.
pub fn read_script(path: &Path) -> Result<String, String> {
    let text = read_text(path)?;
    let first = text.lines().next().unwrap_or_default().trim_end();
    if first.starts_with("#!")
        && !["/bash", " bash", "/sh", " sh"].iter().any(|shell| first.ends_with(shell))
    {
        return Err(format!(
            "{}: it is run by plain bash, whatever `#!` says; use `set -e` for an option",
            path.display()
        ));
    }
    Ok(text)
}
