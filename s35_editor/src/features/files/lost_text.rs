//! Notices when a notice of ours, such as "bytes left out", is about to be saved in place of the real text.

use std::collections::BTreeMap;

use crate::os::text;

/// What stands in for text that was left out. Each is inside `[` and `]`.
const MARKS: [&str; 5] = [
    "[cut: the line has ",
    " read on with offset ",
    " bytes left out ...]",
    "[not UTF-8: ",
    "[redacted ",
];

/// The first mark that `new` has more often than `old`.
pub fn added(old: &[u8], new: &[u8]) -> Option<String> {
    let (old, new) = (String::from_utf8_lossy(old), String::from_utf8_lossy(new));
    let mut known = marks_in(&old);
    for (mark, count) in marks_in(&new) {
        if count > known.remove(mark).unwrap_or(0) {
            return Some(format!("the mark {}", text::clip(mark, 80)));
        }
    }
    // A model may put it in its own way.
    for mark in ["[redacted]", "<redacted>"] {
        if new.to_lowercase().matches(mark).count() > old.to_lowercase().matches(mark).count() {
            return Some(format!("the mark {mark}"));
        }
    }
    if new.contains('\u{fffd}') && !old.contains('\u{fffd}') {
        return Some("the mark \u{fffd}".into());
    }
    let first_line = old.trim_start_matches('\u{feff}').lines().next()?;
    let is_numbered = new.lines().next()?.strip_prefix("1\t") == Some(first_line);
    is_numbered.then(|| "a line number".into())
}

fn marks_in(text: &str) -> BTreeMap<&str, usize> {
    let mut counts = BTreeMap::new();
    for piece in text.split_inclusive(']') {
        let bracketed = &piece[piece.rfind('[').unwrap_or(piece.len())..];
        if MARKS.iter().any(|mark| bracketed.contains(mark)) {
            *counts.entry(bracketed).or_default() += 1;
        }
    }
    counts
}

/// A sentence for each change from `old` to `new` that is easy to make without knowing.
pub fn warnings(old: &[u8], new: &[u8]) -> String {
    const BOM: &[u8] = "\u{feff}".as_bytes();
    let mut text = String::new();
    if old.windows(2).any(|pair| pair == b"\r\n") && !new.contains(&b'\r') && new.contains(&b'\n') {
        text += " Its CRLF line endings are gone. To keep them, write `\\r\\n`.";
    }
    if old.starts_with(BOM) && !new.starts_with(BOM) {
        text += " Its byte-order mark is gone. To keep it, start with U+FEFF.";
    }
    if let Some(mark) = added(old, new) {
        text += &format!(" It now holds {mark} itself, and not what that stands for.");
    }
    text
}
