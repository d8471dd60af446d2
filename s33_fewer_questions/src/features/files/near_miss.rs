//! Says where a text nearly occurs in a file, and how it differs, without quoting the file.

use crate::features::files::lost_text;
use crate::features::files::splice::Match;
use crate::os::{lookalike, text};

/// A shorter likeness is chance.
const MIN_SHARED_BYTES: usize = 12;
const MAX_LINES_NAMED: usize = 5;

/// For a text that occurs too often.
pub fn ambiguity(places: &[Match]) -> String {
    let named: Vec<String> =
        places.iter().take(MAX_LINES_NAMED).map(|place| place.line.to_string()).collect();
    let mut lines = named.join(", ");
    if places.len() > named.len() {
        lines += &format!(" and {} more", places.len() - named.len());
    }
    format!(
        "old_text matches more than once (lines {lines}). Include a neighbouring line, or set replace_all."
    )
}

/// For a text that does not occur.
pub fn advice(file: &[u8], wanted: &str) -> String {
    explain(file, wanted).unwrap_or("Read the file, and copy the text exactly.".into())
}

/// A sentence about the nearest thing to `wanted`, or none if nothing is near.
fn explain(file: &[u8], wanted: &str) -> Option<String> {
    let mark = lost_text::added(file, wanted.as_bytes());
    let wanted: Vec<&str> = wanted.lines().collect();
    let is_numbered = |line: &&str| {
        line.split_once('\t').is_some_and(|(start, _)| start.trim().parse::<u32>().is_ok())
    };
    let file = String::from_utf8_lossy(file);
    let lines: Vec<&str> = file.lines().collect();
    if wanted.iter().all(is_numbered) && !lines.iter().any(is_numbered) {
        return Some("It has a line number and a tab before each line. Leave those out.".into());
    }
    if let Some(mark) = mark {
        return Some(format!("It has {mark}, which the file does not. Edit around it."));
    }
    let start = likely_start(&lines, &wanted)?;
    for (index, part) in wanted.iter().enumerate() {
        let number = start + index + 1;
        let Some(line) = lines.get(start + index) else {
            return Some(format!("It runs on past the file's end, at line {}.", lines.len()));
        };
        // The first line may start late, and the last may end early.
        let fits = match (index == 0, index + 1 == wanted.len()) {
            (true, true) => line.contains(part),
            (true, false) => line.ends_with(part),
            (false, true) => line.starts_with(part),
            (false, false) => line == part,
        };
        if !fits {
            let difference = difference(line, part);
            return Some(format!(
                "It nearly matches, but line {number} {difference}. Read that line again."
            ));
        }
    }
    let last = start + wanted.len();
    Some(format!(
        "It nearly matches, but line {last} does not end there. Leave out the last newline."
    ))
}

/// The index of the line at which `wanted` would start.
fn likely_start(lines: &[&str], wanted: &[&str]) -> Option<usize> {
    let folded: Vec<String> = lines.iter().map(|line| lookalike::fold(line)).collect();
    let whole = folded.concat();
    let mut best: Option<(usize, usize)> = None;
    // The first line may be the one that differs, so the next few are tried too.
    for skipped in 0..wanted.len().min(4) {
        let rest = lookalike::fold(&wanted[skipped..].concat());
        let shared = longest_start(&whole, &rest);
        let is_near = shared.len() >= MIN_SHARED_BYTES || shared.len() * 3 >= rest.len() * 2;
        let is_better = best.is_none_or(|(length, _)| shared.len() > length);
        if is_near && is_better && !lookalike::fold(wanted[skipped]).is_empty() {
            let position = whole.find(shared)?;
            let mut end = 0;
            let line = folded.iter().position(|line| {
                end += line.len();
                end > position
            })?;
            best = Some((shared.len(), line.saturating_sub(skipped)));
        }
    }
    best.map(|(_, start)| start)
}

/// The longest start of `wanted` that occurs in `whole`.
fn longest_start<'a>(whole: &str, wanted: &'a str) -> &'a str {
    let lengths: Vec<usize> = (1..=wanted.len()).collect();
    text::head(
        wanted,
        lengths.partition_point(|length| whole.contains(text::head(wanted, *length))),
    )
}

fn without_spaces(text: &str) -> String {
    text.split_whitespace().collect()
}

fn difference(line: &str, wanted: &str) -> String {
    if !lookalike::fold(line).contains(&lookalike::fold(wanted))
        || line.trim().is_empty() != wanted.trim().is_empty()
    {
        "has other text".into()
    } else if !without_spaces(line).contains(&without_spaces(wanted)) {
        "has other quotes, dashes, capitals or full-width characters".into()
    } else if line.trim() == wanted.trim() && indent(line) != indent(wanted) {
        format!("is indented by {}, and not by {}", indent(line), indent(wanted))
    } else if line.trim() == wanted.trim() {
        "has other spaces at its end".into()
    } else {
        "has other spaces or tabs, or more text".into()
    }
}

fn indent(line: &str) -> String {
    let indent = &line[..line.len() - line.trim_start().len()];
    let tabs = indent.matches('\t').count();
    format!("{tabs} tab(s) and {} space(s)", indent.chars().count() - tabs)
}
