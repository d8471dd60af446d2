//! Finds the text files in which a search can miss a match: those that are not UTF-8, or hold a zero byte.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

/// As much as git looks at, to decide that a file is binary.
const START_BYTES: u64 = 8_000;
const MAX_BYTES: u64 = 32 << 20;
const MAX_NAMED: usize = 5;

/// Counts and names such files among `names`.
pub fn describe(folder: &Path, names: &[PathBuf]) -> Option<String> {
    let found: Vec<&PathBuf> =
        names.iter().filter(|name| is_unsearchable(&folder.join(name)) == Some(true)).collect();
    let named: Vec<String> =
        found.iter().take(MAX_NAMED).map(|name| name.display().to_string()).collect();
    let problem = "are not UTF-8 or hold a zero byte, and were not searched in full";
    let count = found.len();
    (count > 0)
        .then(|| format!("{count} text file(s) {problem}, such as {}; use bash", named.join(", ")))
}

fn is_unsearchable(path: &Path) -> Option<bool> {
    // Open only a regular file, since opening a named pipe waits for ever.
    path.symlink_metadata().ok().filter(|file| file.is_file())?;
    let file = File::open(path).ok()?;
    let mut bytes = Vec::with_capacity(START_BYTES as usize);
    (&file).take(START_BYTES).read_to_end(&mut bytes).ok()?;
    if bytes.starts_with(b"\xff\xfe") || bytes.starts_with(b"\xfe\xff") {
        return Some(true);
    }
    if bytes.contains(&0) {
        // In UTF-16, about every other byte is zero.
        let is_wide = bytes.iter().filter(|byte| **byte == 0).count() * 3 > bytes.len();
        return Some(looks_like_text(&bytes) && (is_wide || !bytes.contains(&0xff)));
    }
    if bytes.len() as u64 == START_BYTES {
        (&file).take(MAX_BYTES).read_to_end(&mut bytes).ok()?;
    }
    Some(str::from_utf8(&bytes).is_err() && looks_like_text(&bytes))
}

/// An image or a program has control bytes that no text has.
fn looks_like_text(bytes: &[u8]) -> bool {
    bytes.iter().any(u8::is_ascii_graphic) && !bytes.iter().any(|byte| (1..=6).contains(byte))
}
