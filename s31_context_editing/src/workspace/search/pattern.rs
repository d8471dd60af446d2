//! Matches paths against a pattern such as `src/**/*.{rs,md}`, as a shell would.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

const MAX_PATTERNS: usize = 64;

/// What a path must look like, from some folder down. Any one alternative will do.
#[derive(Default)]
pub struct Pattern(Vec<Alternative>);

struct Alternative {
    names: Vec<Part<Vec<Part<Letters>>>>,
    /// It ended in `/`.
    only_folders: bool,
}

enum Part<T> {
    /// Any run of letters for `*`, and of names for `**`.
    Star,
    One(T),
}

struct Letters {
    ranges: Vec<(char, char)>,
    negated: bool,
}

/// Each folder that `text` starts from, with the pattern for what is below it.
pub fn by_folder(root: &Path, text: &str) -> Result<BTreeMap<String, Pattern>, String> {
    let mut patterns: BTreeMap<String, Pattern> = BTreeMap::new();
    for text in expand_braces(text)? {
        let (folder, rest) = split_folder(root, &text)?;
        patterns.entry(folder.into()).or_default().add(rest);
    }
    Ok(patterns)
}

impl Pattern {
    pub fn add(&mut self, text: &str) {
        let names = text.split('/').filter(|name| !matches!(*name, "" | "."));
        let part = |name| if name == "**" { Part::Star } else { Part::One(parse_name(name)) };
        let mut names: Vec<_> = names.map(part).collect();
        // As in git, a plain name stands for all that is under it.
        if !text.contains(['*', '?', '[']) {
            names.push(Part::Star);
        }
        // A real `[id].tsx` is meant by its own name too.
        if text.contains('[') && !text.contains('\\') {
            self.add(&text.replace('[', "\\["));
        }
        self.0.push(Alternative { names, only_folders: text.ends_with('/') });
    }

    pub fn matches_file(&self, path: &str) -> bool {
        self.0.iter().any(|alternative| !alternative.only_folders && alternative.matches(path))
    }

    /// Those that match of `folder` and the folders above it, each with a `/` at its end.
    pub fn folders_in(&self, folder: &str) -> Vec<PathBuf> {
        let folders = Path::new(folder).ancestors().filter_map(Path::to_str);
        let fits = |path: &&str| {
            !path.is_empty() && self.0.iter().any(|alternative| alternative.matches(path))
        };
        folders.filter(fits).map(|path| format!("{path}/").into()).collect()
    }

    /// What a listing holds because of this file: the file itself, or folders above it.
    pub fn shown_for(&self, file: &Path) -> Vec<PathBuf> {
        let Some(folder) = file.parent() else { return Vec::new() };
        if self.matches_file(&file.to_string_lossy()) {
            return vec![file.into()];
        }
        self.folders_in(&folder.to_string_lossy())
    }
}

impl Alternative {
    fn matches(&self, path: &str) -> bool {
        sequence(&self.names, path.split('/'), |wanted, name| {
            sequence(wanted, name.chars(), Letters::has)
        })
    }
}

impl Letters {
    fn has(&self, letter: char) -> bool {
        self.ranges.iter().any(|(low, high)| (*low..=*high).contains(&letter)) != self.negated
    }
}

/// Turns `*.{rs,md}` into `*.rs` and `*.md`.
fn expand_braces(pattern: &str) -> Result<Vec<String>, String> {
    let (mut open, mut done) = (vec![pattern.to_string()], Vec::new());
    while let Some(pattern) = open.pop() {
        if let Some((left, after)) = pattern.split_once('}')
            && let Some((before, choices)) = left.rsplit_once('{')
        {
            let choices = choices.split(',').take(MAX_PATTERNS + 1);
            open.extend(choices.map(|choice| [before, choice, after].concat()));
        } else {
            done.push(pattern);
        }
        if open.len() + done.len() > MAX_PATTERNS {
            return Err(format!(
                "The pattern has too many alternatives. Give at most {MAX_PATTERNS}."
            ));
        }
    }
    Ok(done)
}

/// Parts the folders before the first wildcard, which are an ordinary path, from the rest.
fn split_folder<'a>(root: &Path, pattern: &'a str) -> Result<(&'a str, &'a str), String> {
    // A real `app/[id]/` is ordinary too.
    let is_plain =
        |folder: &str| !folder.contains(['*', '?', '[', '\\']) || root.join(folder).is_dir();
    let mut ends = pattern.rmatch_indices('/').map(|(slash, _)| slash + 1);
    let (folder, rest) = pattern.split_at(ends.find(|end| is_plain(&pattern[..*end])).unwrap_or(0));
    if rest.split('/').any(|part| part == "..") {
        return Err("The pattern goes up with `..`. Name the folder at its start.".into());
    }
    Ok((folder, rest))
}

fn parse_name(name: &str) -> Vec<Part<Letters>> {
    let only = |letter| Part::One(Letters { ranges: vec![(letter, letter)], negated: false });
    let mut parts = Vec::new();
    let mut letters = name.chars();
    while let Some(letter) = letters.next() {
        parts.push(match (letter, letters.as_str().split_once(']')) {
            ('*', _) => Part::Star,
            ('?', _) => Part::One(Letters { ranges: Vec::new(), negated: true }),
            ('\\', _) => only(letters.next().unwrap_or('\\')),
            ('[', Some((class, rest))) => {
                letters = rest.chars();
                Part::One(parse_class(class))
            }
            _ => only(letter),
        });
    }
    parts
}

/// What is between the brackets of `[a-z_]` or `[!0-9]`.
fn parse_class(class: &str) -> Letters {
    let negated = class.starts_with(['!', '^']);
    let letters: Vec<char> = class.chars().skip(negated.into()).collect();
    let mut ranges = Vec::new();
    let mut rest = letters.as_slice();
    while let [low, '-', high, after @ ..] | [low @ high, after @ ..] = rest {
        ranges.push((*low, *high));
        rest = after;
    }
    Letters { ranges, negated }
}

/// Going back only to the latest star keeps this quick.
fn sequence<T, I: Iterator + Clone>(
    wanted: &[Part<T>],
    mut items: I,
    fits: impl Fn(&T, I::Item) -> bool,
) -> bool {
    let mut next = 0;
    // Where `wanted` goes on after the latest star, and the items that the star has not taken.
    let mut retry = None;
    loop {
        if let Some(Part::Star) = wanted.get(next) {
            next += 1;
            retry = Some((next, items.clone()));
            continue;
        }
        let Some(item) = items.next() else { return next == wanted.len() };
        if matches!(wanted.get(next), Some(Part::One(part)) if fits(part, item)) {
            next += 1;
        } else if let Some((after_star, untaken)) = &mut retry {
            untaken.next();
            (next, items) = (*after_star, untaken.clone());
        } else {
            return false;
        }
    }
}
