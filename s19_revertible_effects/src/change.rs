//! Changes one piece of a file's bytes, and describes a change.

use std::iter;

/// Replaces the one match of `old`. A model cannot see line endings, so `\n`
/// matches `\r\n` too. Bytes that do not change are copied and never decoded.
pub fn replace(file: &[u8], old: &str, new: &str) -> Result<Vec<u8>, String> {
    let (old, new) = (old.replace("\r\n", "\n"), new.replace("\r\n", "\n"));
    if old.is_empty() {
        return Err("old_text is empty. To add text, replace a line with itself and more.".into());
    }
    if old == new {
        return Err("old_text and new_text are the same.".into());
    }
    let plain: Vec<u8> = visible(file).map(|position| file[position]).collect();
    let start = only_match(&plain, old.as_bytes())?;
    // Only the part that differs is replaced, so the lines around it keep their endings.
    let (same_start, same_end) = shared_ends(old.as_bytes(), new.as_bytes());
    let from = position_in(file, start + same_start);
    let to = position_in(file, start + old.len() - same_end);
    let is_newline = |position: &usize| file[*position] == b'\n';
    let nearest = (from..file.len()).find(is_newline).or_else(|| (0..from).rfind(is_newline));
    let ending: &[u8] = match nearest {
        Some(position) if file[..position].ends_with(b"\r") => b"\r\n",
        _ => b"\n",
    };
    let lines = new.as_bytes()[same_start..new.len() - same_end].split(|byte| *byte == b'\n');
    Ok([&file[..from], &lines.collect::<Vec<_>>().join(ending), &file[to..]].concat())
}

/// The position of every byte but the `\r` of a `\r\n`.
fn visible(file: &[u8]) -> impl Iterator<Item = usize> {
    (0..file.len()).filter(|position| !file[*position..].starts_with(b"\r\n"))
}

/// Where in `file` its first `count` visible bytes end.
fn position_in(file: &[u8], count: usize) -> usize {
    visible(file).take(count).last().map_or(0, |position| position + 1)
}

fn only_match(file: &[u8], old: &[u8]) -> Result<usize, String> {
    let matches = file.windows(old.len()).enumerate().filter(|(_, window)| *window == old);
    let starts: Vec<usize> = matches.map(|(start, _)| start).take(5).collect();
    let line_of = |start: &usize| file[..*start].split(|byte| *byte == b'\n').count().to_string();
    match starts[..] {
        [start] => Ok(start),
        [] => Err("old_text was not found. Read the file, and copy the text exactly.".into()),
        _ => Err(format!(
            "old_text matches more than once (lines {}). Include a neighbouring line.",
            starts.iter().map(line_of).collect::<Vec<_>>().join(", ")
        )),
    }
}

/// How many items the two share at the start, and how many more at the end.
fn shared_ends<T: PartialEq>(old: &[T], new: &[T]) -> (usize, usize) {
    let start = iter::zip(old, new).take_while(|(a, b)| a == b).count();
    let ends = iter::zip(old[start..].iter().rev(), new[start..].iter().rev());
    (start, ends.take_while(|(a, b)| a == b).count())
}

/// The lines from the first difference to the last: those that go, then those that come.
pub fn diff(old: &[u8], new: &[u8]) -> String {
    let (old, new) = (String::from_utf8_lossy(old), String::from_utf8_lossy(new));
    let [old, new] = [&old, &new].map(|text| text.split_inclusive('\n').collect::<Vec<_>>());
    let (start, end) = shared_ends(&old, &new);
    let mut diff = format!("@@ line {}\n", start + 1);
    for (sign, lines) in [('-', old), ('+', new)] {
        for line in &lines[start..lines.len() - end] {
            diff += &format!("{sign}{}\n", line.trim_end_matches(['\r', '\n']));
        }
    }
    diff
}
