//! The files of the repository and of a chapter.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use tests::{Chapter, root};

/// Every file and link below `folder`, except build output and what is hidden.
pub fn below(folder: &Path) -> Vec<PathBuf> {
    let mut paths = Vec::new();
    for entry in fs::read_dir(folder).unwrap().map(Result::unwrap) {
        let name = entry.file_name();
        if name == "target" || name == "node_modules" || name.to_string_lossy().starts_with('.') {
            continue;
        }
        if entry.file_type().unwrap().is_dir() {
            paths.extend(below(&entry.path()));
        } else {
            paths.push(entry.path());
        }
    }
    paths.sort();
    paths
}

#[track_caller]
pub fn read(path: &Path) -> String {
    fs::read_to_string(path).unwrap_or_else(|error| panic!("{}: {error}", shown(path)))
}

/// A path as a fault names it.
pub fn shown(path: &Path) -> String {
    path.strip_prefix(root()).unwrap_or(path).display().to_string()
}

pub fn is_demo(name: &str) -> bool {
    name == "src/demo.rs" || name.starts_with("src/demo/")
}

/// A chapter's source without its demo, by names such as `src/agent.rs`.
pub fn sources(chapter: &Chapter) -> BTreeMap<String, String> {
    let name = |path: &Path| path.strip_prefix(&chapter.folder).unwrap().display().to_string();
    let paths = below(&chapter.folder.join("src"));
    paths.iter().map(|path| (name(path), read(path))).filter(|(name, _)| !is_demo(name)).collect()
}

/// The lines of a chapter's manifest that stand under a dependencies heading.
pub fn dependencies(chapter: &Chapter) -> Vec<String> {
    let mut lines = Vec::new();
    let mut inside = false;
    for line in read(&chapter.folder.join("Cargo.toml")).lines().map(str::trim) {
        if line.starts_with('[') {
            inside = line.contains("dependencies");
        }
        if inside && !line.is_empty() && !line.starts_with('#') {
            lines.push(line.to_string());
        }
    }
    lines
}
