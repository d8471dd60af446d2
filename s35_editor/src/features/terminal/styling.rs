//! Styles Markdown a line at a time, as it streams. Code stays exactly as written, so it can be copied.

use std::mem;

use crate::features::terminal::wrapping;
use crate::os::{text, ui};

pub const BOLD: u8 = 1;
pub const DIM: u8 = 2;
const RED: u8 = 31;
const GREEN: u8 = 32;
const CODE: u8 = 33;

pub fn paint(style: u8, text: &str) -> String {
    if ui::is_colour_welcome() { format!("\x1b[{style}m{text}\x1b[0m") } else { text.into() }
}

/// Makes a question safe to print, and colours the lines that a diff in it removes or adds.
pub fn question(lines: &str) -> String {
    let mut styled = String::new();
    for line in text::escape(lines).lines() {
        styled += &match line.get(..5) {
            Some("  | -") => paint(RED, line),
            Some("  | +") => paint(GREEN, line),
            _ => line.into(),
        };
        styled.push('\n');
    }
    styled
}

#[derive(Default)]
pub struct Markdown {
    /// The start of a line whose end has not come.
    open_line: String,
    /// The backticks that opened the block of code, while in one.
    fence: Option<String>,
}

impl Markdown {
    pub fn open_line(&self) -> &str {
        &self.open_line
    }

    /// Returns the lines that `piece` completes, styled and safe to print.
    pub fn push(&mut self, piece: &str, width: usize) -> String {
        let mut lines = String::new();
        for part in piece.split_inclusive('\n') {
            self.open_line += part;
            if part.ends_with('\n') {
                let line = mem::take(&mut self.open_line);
                lines += &self.style(&text::escape(line.trim_end_matches(['\r', '\n'])), width);
                lines.push('\n');
            }
        }
        lines
    }

    fn style(&mut self, line: &str, width: usize) -> String {
        let content = line.trim_start();
        let ticks: String = content.chars().take_while(|character| *character == '`').collect();
        if let Some(fence) = &self.fence {
            if ticks.len() < fence.len() || ticks != content.trim_end() {
                return paint(CODE, line);
            }
            self.fence = None;
            return paint(DIM, line);
        }
        if ticks.len() >= 3 && !content[ticks.len()..].contains('`') {
            self.fence = Some(ticks);
            return paint(DIM, line);
        }
        let styled = if !ui::is_colour_welcome() {
            // Without colour, the marks are all the styling that there is.
            line.into()
        } else if line.starts_with('#') && line.trim_start_matches('#').starts_with(' ') {
            paint(BOLD, line)
        } else {
            style_spans(line)
        };
        let is_table = content.starts_with('|');
        if is_table { styled } else { wrapping::at_words(&styled, width) }
    }
}

/// Styles `code` and **bold**. A mark that is never closed stays, as do those in `2 ** 8 ** 2` and `**/*.rs`.
fn style_spans(mut rest: &str) -> String {
    let mut styled = String::new();
    while let Some(start) = rest.find(['`', '*']) {
        styled += &rest[..start];
        rest = &rest[start..];
        if let Some((code, after)) = span(rest, "`") {
            styled += &paint(CODE, code);
            rest = after;
        } else if let Some((words, after)) = span(rest, "**")
            && !words.starts_with([' ', '/'])
            && !words.ends_with([' ', '/'])
        {
            // The end of a piece of code ends every style.
            styled += &paint(BOLD, &style_spans(words).replace("\x1b[0m", "\x1b[0;1m"));
            rest = after;
        } else {
            styled += &rest[..1];
            rest = &rest[1..];
        }
    }
    styled + rest
}

/// If `text` starts with `mark`: what lies before the next one, and what follows that.
fn span<'a>(text: &'a str, mark: &str) -> Option<(&'a str, &'a str)> {
    text.strip_prefix(mark)?.split_once(mark).filter(|(inside, _)| !inside.is_empty())
}
