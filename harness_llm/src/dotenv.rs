//! Reads a `.env` file into a private map. Nothing is exported or expanded.

use std::collections::BTreeMap;
use std::path::Path;
use std::{fs, io};

const MAX_BYTES: u64 = 1 << 20;

/// No `Debug`: the values are secrets.
#[derive(Default)]
pub struct DotEnv {
    pub values: BTreeMap<String, String>,
    /// Lines that were skipped, by number: their text might hold a secret.
    pub bad_lines: Vec<usize>,
}

/// No file counts as an empty one. So does a folder, which is often Python's.
pub fn read(path: &Path) -> io::Result<DotEnv> {
    match fs::metadata(path) {
        Ok(file) if file.is_file() && file.len() > MAX_BYTES => {
            Err(io::Error::other("it is over 1 MiB"))
        }
        Ok(file) if file.is_file() => match fs::read(path)? {
            bytes if bytes.contains(&0) => Err(io::Error::other("it is not UTF-8 text")),
            bytes => Ok(parse(&String::from_utf8_lossy(&bytes))),
        },
        _ => Ok(DotEnv::default()),
    }
}

pub fn parse(text: &str) -> DotEnv {
    let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n");
    let mut dotenv = DotEnv::default();
    let (mut rest, mut number) = (text.as_str(), 1);
    while !rest.is_empty() {
        let (line, mut after) = rest.split_once('\n').unwrap_or((rest, ""));
        let bare = line.trim().trim_start_matches("export ").trim_start();
        if !bare.is_empty() && !bare.starts_with('#') && !is_name(bare) {
            match assignment(rest, line) {
                Some((name, value, unread)) => {
                    dotenv.values.insert(name.to_string(), value);
                    after = unread;
                }
                None => dotenv.bad_lines.push(number),
            }
        }
        number += rest[..rest.len() - after.len()].matches('\n').count();
        rest = after;
    }
    dotenv
}

/// Reads the `NAME=value` that starts `text`, on `line`, and returns what follows it too.
fn assignment<'a>(text: &'a str, line: &'a str) -> Option<(&'a str, String, &'a str)> {
    let (left, _) = line.split_once('=')?;
    let name = match left.split_whitespace().collect::<Vec<_>>()[..] {
        [name] | ["export", name] if is_name(name) => name,
        _ => return None,
    };
    let right = &text[left.len() + 1..];
    let trimmed = right.trim_start_matches([' ', '\t']);
    if let Some(quote @ ('"' | '\'')) = trimmed.chars().next() {
        let (value, after) = unquote(&trimmed[1..], quote)?;
        let (tail, after) = after.split_once('\n').unwrap_or((after, ""));
        let tail = tail.trim();
        return (tail.is_empty() || tail.starts_with('#')).then_some((name, value, after));
    }
    let (value, after) = right.split_once('\n').unwrap_or((right, ""));
    let comment = [" #", "\t#"].iter().filter_map(|mark| value.find(mark)).min();
    Some((name, value[..comment.unwrap_or(value.len())].trim().to_string(), after))
}

/// The value up to the closing quote, which may be on a later line, and the text after it.
fn unquote(text: &str, quote: char) -> Option<(String, &str)> {
    let mut value = String::new();
    let mut characters = text.chars();
    loop {
        match characters.next()? {
            '\\' => match (characters.next()?, quote) {
                ('n', '"') => value.push('\n'),
                ('r', '"') => value.push('\r'),
                ('t', '"') => value.push('\t'),
                (escaped, _) if escaped == quote || escaped == '\\' => value.push(escaped),
                (other, _) => value.extend(['\\', other]),
            },
            closing if closing == quote => return Some((value, characters.as_str())),
            other => value.push(other),
        }
    }
}

fn is_name(name: &str) -> bool {
    !name.is_empty() && name.chars().all(|c| c.is_alphanumeric() || "_.-".contains(c))
}
