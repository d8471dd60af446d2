//! A page's Chinese twin: where it is, and which English text it was translated from.

use std::path::{Path, PathBuf};
use std::process::Command;

use tests::{all_with_prologue, root};

use crate::files;

/// The pages of the manual that have a twin.
const MANUAL: [&str; 6] = ["using", "models", "safety", "protocols", "reference", "architecture"];

/// Tells a Chinese reader that the English page has changed, and to go by that.
pub const BEHIND_NOTICE: &str = "> 英文原文已有更新，本页译文尚未跟上，请以英文版为准。";

/// The English pages that must have a twin.
pub fn pages_in_scope() -> Vec<PathBuf> {
    let mut pages = vec![root().join("README.md")];
    pages.extend(all_with_prologue().iter().map(|chapter| chapter.folder.join("README.md")));
    let mut stages = files::below(&root().join("stages"));
    stages.retain(|path| path.parent() == Some(&root().join("stages")) && is_english(path));
    pages.extend(stages);
    pages.extend(MANUAL.map(|name| root().join(format!("docs/{name}.md"))));
    pages
}

pub fn is_english(path: &Path) -> bool {
    let name = path.to_string_lossy();
    name.ends_with(".md") && !name.ends_with(".zh.md")
}

pub fn path_of(english: &Path) -> PathBuf {
    english.with_extension("zh.md")
}

pub fn is_marked_behind(twin_text: &str) -> bool {
    twin_text.lines().any(|line| line.trim() == BEHIND_NOTICE)
}

/// Git's name for a file's text, so that `git diff HASH FILE` shows what has changed since.
pub fn hash_of(english: &Path) -> String {
    let mut git = Command::new("git");
    let output = git.current_dir(root()).arg("hash-object").arg(english).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8_lossy(&output.stdout).trim().into()
}

pub fn last_line(hash: &str) -> String {
    format!("<!-- translated from {hash} -->")
}

pub fn recorded_hash(twin_text: &str) -> Option<&str> {
    let line = twin_text.trim_end().lines().last()?;
    let hash = line.strip_prefix("<!-- translated from ")?.strip_suffix(" -->")?;
    hash.chars().all(|letter| letter.is_ascii_hexdigit()).then_some(hash)
}
