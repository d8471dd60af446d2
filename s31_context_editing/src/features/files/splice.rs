//! Replaces pieces of a file, and keeps every other byte, line endings included.
//!
//! Line endings are invisible to a reader, so `\n` matches `\r\n` too. Bytes that do not
//! change are copied and never decoded.

use std::iter;

use similar::{Algorithm, DiffTag};

pub const MAX_MATCHES: usize = 10_000;
/// How many unchanged lines a diff shows on each side.
const CONTEXT_LINES: usize = 3;

/// A file as a reader sees it, which is without the `\r` of each `\r\n`. Positions count in that.
struct Visible {
    bytes: Vec<u8>,
    newlines: Vec<usize>,
    /// Those of the `newlines` that have a `\r` before them in the file.
    crlfs: Vec<usize>,
}

pub struct Match {
    pub line: usize,
    start: usize,
}

/// The places where `old` occurs, which may overlap. Empty text occurs nowhere.
pub fn find(file: &[u8], old: &str) -> Vec<Match> {
    let (visible, old) = (Visible::of(file), without_cr(old));
    let mut matches = Vec::new();
    for (start, window) in visible.bytes.windows(old.len().max(1)).enumerate() {
        if window == old.as_bytes() && matches.len() < MAX_MATCHES {
            matches.push(Match { line: count_before(&visible.newlines, start) + 1, start });
        }
    }
    matches
}

/// Of two places that overlap, only the first is replaced.
pub fn replace(file: &[u8], places: &[Match], old: &str, new: &str) -> Vec<u8> {
    let (visible, old, new) = (Visible::of(file), without_cr(old), without_cr(new));
    // Only the part that differs is replaced, so the lines around it keep their endings.
    let (same_start, same_end) = shared_ends(old.as_bytes(), new.as_bytes());
    let lines: Vec<&[u8]> =
        new.as_bytes()[same_start..new.len() - same_end].split(|byte| *byte == b'\n').collect();
    let mut edited = Vec::new();
    let (mut copied, mut last_end) = (0, 0);
    for place in places {
        if place.start >= last_end {
            last_end = place.start + old.len();
            edited.extend(&file[copied..visible.in_file(place.start + same_start)]);
            edited.extend(lines.join(visible.ending_near(place.start + same_start)));
            copied = visible.in_file(last_end - same_end);
        }
    }
    edited.extend(&file[copied..]);
    edited
}

/// Each group of changed lines, with a few unchanged ones around it.
pub fn diff(old: &[u8], new: &[u8]) -> String {
    let (old, new) = (String::from_utf8_lossy(old), String::from_utf8_lossy(new));
    let old: Vec<&str> = old.split_inclusive('\n').collect();
    let new: Vec<&str> = new.split_inclusive('\n').collect();
    let changes = similar::capture_diff_slices(Algorithm::Myers, &old, &new);
    let mut diff = String::new();
    for group in similar::group_diff_ops(changes, CONTEXT_LINES) {
        let first = group.iter().find(|change| change.tag() != DiffTag::Equal);
        diff += &format!("@@ line {}\n", first.map_or(0, |change| change.old_range().start) + 1);
        for line in group.iter().flat_map(|change| change.iter_changes(&old, &new)) {
            diff += &format!("{}{}\n", line.tag(), line.value().trim_end_matches(['\r', '\n']));
        }
    }
    diff
}

pub fn without_cr(text: &str) -> String {
    text.replace("\r\n", "\n")
}

impl Visible {
    fn of(file: &[u8]) -> Visible {
        let mut visible = Visible { bytes: Vec::new(), newlines: Vec::new(), crlfs: Vec::new() };
        for (position, byte) in file.iter().enumerate() {
            if file[position..].starts_with(b"\r\n") {
                visible.crlfs.push(visible.bytes.len());
                continue;
            }
            if *byte == b'\n' {
                visible.newlines.push(visible.bytes.len());
            }
            visible.bytes.push(*byte);
        }
        visible
    }

    fn in_file(&self, position: usize) -> usize {
        position + count_before(&self.crlfs, position)
    }

    /// That of the line at `position`, or else of the last line that has one.
    fn ending_near(&self, position: usize) -> &'static [u8] {
        match self.newlines.get(count_before(&self.newlines, position)).or(self.newlines.last()) {
            Some(newline) if self.crlfs.binary_search(newline).is_ok() => b"\r\n",
            _ => b"\n",
        }
    }
}

fn count_before(positions: &[usize], position: usize) -> usize {
    positions.partition_point(|other| *other < position)
}

/// How many items the two share at the start, and how many more at the end.
fn shared_ends<T: PartialEq>(old: &[T], new: &[T]) -> (usize, usize) {
    let start = iter::zip(old, new).take_while(|(a, b)| a == b).count();
    let ends = iter::zip(old[start..].iter().rev(), new[start..].iter().rev());
    (start, ends.take_while(|(a, b)| a == b).count())
}
