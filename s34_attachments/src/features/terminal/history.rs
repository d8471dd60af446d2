//! Adds a line to the file that `rustyline` reads its history from. A crash or a full disk loses none of the others.

use std::fs::{self, OpenOptions};
use std::io;
use std::os::unix::fs::OpenOptionsExt;
use std::path::Path;

use crate::os::disk;

pub const MAX_ENTRIES: usize = 1000;
/// After this first line, each entry has its backslashes and line breaks escaped.
const HEADER: &str = "#V2";

pub fn add(path: &Path, line: &str) -> io::Result<()> {
    let path = disk::resolve(path)?;
    disk::create_private(path.parent().unwrap_or(&path))?;
    let _lock = disk::lock_beside(&path)?;
    // Create it first, so that it is private. The new file takes this one's mode.
    OpenOptions::new().append(true).create(true).mode(0o600).open(&path)?;
    let old = fs::read_to_string(&path)?;
    let mut entries: Vec<String> = match old.strip_prefix(HEADER) {
        Some(rest) => rest.lines().skip(1).map(String::from).collect(),
        None => old.lines().map(escape).collect(),
    };
    entries.push(escape(line));
    let kept = &entries[entries.len().saturating_sub(MAX_ENTRIES)..];
    disk::write(&path, format!("{HEADER}\n{}\n", kept.join("\n")).as_bytes())
}

fn escape(line: &str) -> String {
    line.replace('\\', r"\\").replace('\n', r"\n")
}
