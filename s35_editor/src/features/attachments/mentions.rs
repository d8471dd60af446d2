//! Finds the files that a message names: `@path`, and the path of an image that was dropped on the
//! terminal. A word that names no file is only text, as in `@dataclass`.

use std::path::Path;

use crate::conversation::{input, tell};
use crate::os::{disk, text};
use crate::tool::image;

const MAX_MENTIONS: usize = 20;
const MAX_PATH_BYTES: usize = 1_024;
/// What may follow a path with no space, as in `(@a.rs)` and `@a.rs:12`.
const MARKS: &str = ",;:!?#)]\"'`。，；：！？、）";

pub struct Mention {
    pub path: String,
    /// The person may not have read a later line of a paste, or any line of a pipe.
    pub is_typed: bool,
}

pub fn find(message: &str, root: &Path) -> Vec<Mention> {
    let mut mentions: Vec<Mention> = Vec::new();
    for (number, line) in message.trim_start().lines().enumerate() {
        for path in paths_in(line, root) {
            if mentions.len() == MAX_MENTIONS {
                tell::warn(&format!(
                    "only the first {MAX_MENTIONS} files of a message are attached"
                ));
                return mentions;
            }
            if !mentions.iter().any(|mention| mention.path == path) {
                mentions.push(Mention { path, is_typed: number == 0 && !input::is_piped() });
            }
        }
    }
    mentions
}

fn paths_in(line: &str, root: &Path) -> Vec<String> {
    let mut paths = Vec::new();
    let mut previous = ' ';
    for (position, letter) in line.char_indices() {
        // Not the `@` of an address. Chinese puts no space before one.
        if letter == '@' && !previous.is_ascii_alphanumeric() {
            paths.extend(existing(&first_word(&line[position + 1..]), root));
        } else if previous == ' ' || (!previous.is_ascii() && letter == '/') {
            paths.extend(dropped_image(&line[position..], root));
        }
        previous = letter;
    }
    paths
}

/// A terminal pastes a dropped file as its whole path: bare, quoted, escaped, or as a URL.
fn dropped_image(rest: &str, root: &Path) -> Option<String> {
    let start = rest.trim_start_matches(['\'', '"']);
    if !start.starts_with('/') && !start.starts_with("file://") {
        return None;
    }
    let word = first_word(rest);
    let path = existing(&path_of_url(&word).unwrap_or(word), root)?;
    (image::is_named_like_one(&path) && Path::new(&path).is_file()).then_some(path)
}

pub fn path_of_url(url: &str) -> Option<String> {
    let path = url.strip_prefix("file://")?.trim_start_matches("localhost");
    Some(percent_encoding::percent_decode_str(path).decode_utf8_lossy().into())
}

/// Up to the closing quote, or else to the first space that has no `\` before it.
fn first_word(rest: &str) -> String {
    let rest = text::head(rest, MAX_PATH_BYTES);
    for quote in ['"', '\''] {
        if let Some((quoted, _)) = rest.strip_prefix(quote).and_then(|rest| rest.split_once(quote))
        {
            return quoted.into();
        }
    }
    let mut word = String::new();
    let mut letters = rest.chars();
    while let Some(letter) = letters.next() {
        match letter {
            ' ' | '\t' => break,
            '\\' => word.extend(letters.next()),
            _ => word.push(letter),
        }
    }
    word
}

/// The longest start of `word` that names something. The sentence may go on with no space, but only
/// after a mark or in another script, so `@maintainers` does not name the file `main`.
fn existing(word: &str, root: &Path) -> Option<String> {
    let word = match word.strip_prefix("~/") {
        Some(rest) => disk::user_home().join(rest).display().to_string(),
        None => word.into(),
    };
    let mut path = word.as_str();
    while !path.trim_matches(['.', '/']).is_empty() {
        if root.join(path).exists() {
            return Some(path.into());
        }
        path = match path.strip_suffix('.') {
            Some(shorter) => shorter,
            None => &path[..last_break(path)?],
        };
    }
    None
}

/// Where the last mark is, or the last change of script, as in `@main.rs的第一行`.
fn last_break(word: &str) -> Option<usize> {
    let mut end = None;
    let mut previous = '/';
    for (position, letter) in word.char_indices() {
        if MARKS.contains(letter) || (previous.is_ascii_alphanumeric() && !letter.is_ascii()) {
            end = Some(position);
        }
        previous = letter;
    }
    end
}
