//! Breaks a line of prose between words, by the columns that it takes on the screen.

use unicode_width::UnicodeWidthStr;

use crate::os::text;

/// A row never starts with one of these.
const CLOSING: &str = "，。、；：！？）》」』】”’";

/// A word that is longer than a row, such as a URL, stays whole. A list's item hangs under its text.
pub fn at_words(line: &str, width: usize) -> String {
    let indent = " ".repeat(hang(&text::without_colour(line)).min(width / 2));
    let mut wrapped = String::new();
    let mut used = 0;
    for word in words(line) {
        if used > indent.len() && used + columns(word.trim_end()) > width {
            wrapped.truncate(wrapped.trim_end().len());
            wrapped += &format!("\n{indent}");
            used = indent.len();
        }
        wrapped += word;
        used += columns(word);
    }
    wrapped
}

/// A Chinese character takes two columns, and an accent or a colour none.
pub fn columns(text: &str) -> usize {
    text::without_colour(text).width()
}

/// Each with the spaces after it. Chinese has none, so there each character counts as a word.
fn words(line: &str) -> Vec<&str> {
    let is_wide = |character: char| columns(&character.to_string()) == 2;
    let mut words = Vec::new();
    let (mut start, mut previous) = (0, 'a');
    for (position, next) in line.char_indices() {
        let may_end = previous == ' ' || (is_wide(previous) && is_wide(next));
        if may_end && next != ' ' && !CLOSING.contains(next) {
            words.push(&line[start..position]);
            start = position;
        }
        previous = next;
    }
    words.push(&line[start..]);
    words
}

/// The columns before the text of a line, such as those of `  - ` or `1. `.
fn hang(line: &str) -> usize {
    let content = line.trim_start_matches(' ');
    let after_digits = content.trim_start_matches(|c: char| c.is_ascii_digit());
    let text = ["- ", "* ", ". "].iter().find_map(|mark| after_digits.strip_prefix(mark));
    line.len() - text.unwrap_or(content).len()
}
