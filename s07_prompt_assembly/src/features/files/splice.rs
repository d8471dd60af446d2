//! Replaces one piece of a file, and keeps every other byte, line endings included.
//!
//! Line endings are invisible to a reader, so `\n` matches `\r\n` too. Bytes that do not
//! change are copied and never decoded.

use std::iter;

const MAX_MATCHES: usize = 5;

pub struct Match {
    pub line: usize,
    /// Counted in visible bytes.
    start: usize,
}

/// The first few places where `old` occurs. Empty text occurs nowhere.
pub fn find(file: &[u8], old: &str) -> Vec<Match> {
    let old = without_cr(old);
    let plain: Vec<u8> = visible(file).map(|position| file[position]).collect();
    let mut matches = Vec::new();
    for (start, window) in plain.windows(old.len().max(1)).enumerate() {
        if window == old.as_bytes() && matches.len() < MAX_MATCHES {
            let line = plain[..start].split(|byte| *byte == b'\n').count();
            matches.push(Match { line, start });
        }
    }
    matches
}

pub fn replace(file: &[u8], at: &Match, old: &str, new: &str) -> Vec<u8> {
    let (old, new) = (without_cr(old), without_cr(new));
    // Only the part that differs is replaced, so the lines around it keep their endings.
    let (same_start, same_end) = shared_ends(old.as_bytes(), new.as_bytes());
    let from = position_in(file, at.start + same_start);
    let to = position_in(file, at.start + old.len() - same_end);
    let is_newline = |position: &usize| file[*position] == b'\n';
    let nearest = (from..file.len()).find(is_newline).or_else(|| (0..from).rfind(is_newline));
    let ending: &[u8] = match nearest {
        Some(position) if file[..position].ends_with(b"\r") => b"\r\n",
        _ => b"\n",
    };
    let lines = new.as_bytes()[same_start..new.len() - same_end].split(|byte| *byte == b'\n');
    [&file[..from], &lines.collect::<Vec<_>>().join(ending), &file[to..]].concat()
}

/// The lines from the first difference to the last: those that go, then those that come.
pub fn diff(old: &[u8], new: &[u8]) -> String {
    let (old, new) = (String::from_utf8_lossy(old), String::from_utf8_lossy(new));
    let old: Vec<&str> = old.split_inclusive('\n').collect();
    let new: Vec<&str> = new.split_inclusive('\n').collect();
    let (start, end) = shared_ends(&old, &new);
    let mut diff = format!("@@ line {}\n", start + 1);
    for (sign, lines) in [('-', old), ('+', new)] {
        for line in &lines[start..lines.len() - end] {
            diff += &format!("{sign}{}\n", line.trim_end_matches(['\r', '\n']));
        }
    }
    diff
}

pub fn without_cr(text: &str) -> String {
    text.replace("\r\n", "\n")
}

/// The position of every byte but the `\r` of a `\r\n`.
fn visible(file: &[u8]) -> impl Iterator<Item = usize> {
    (0..file.len()).filter(|position| !file[*position..].starts_with(b"\r\n"))
}

/// Where in `file` its first `count` visible bytes end.
fn position_in(file: &[u8], count: usize) -> usize {
    visible(file).take(count).last().map_or(0, |position| position + 1)
}

/// How many items the two share at the start, and how many more at the end.
fn shared_ends<T: PartialEq>(old: &[T], new: &[T]) -> (usize, usize) {
    let start = iter::zip(old, new).take_while(|(a, b)| a == b).count();
    let ends = iter::zip(old[start..].iter().rev(), new[start..].iter().rev());
    (start, ends.take_while(|(a, b)| a == b).count())
}
