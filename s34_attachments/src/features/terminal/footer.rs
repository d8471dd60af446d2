//! Lays out the rows that change, at the foot of the screen, so that they fit a window of any size.

use std::mem;
use std::time::{Duration, Instant};

use unicode_width::UnicodeWidthChar;

use crate::features::terminal::{styling, wrapping};
use crate::os::text;

/// More than a window can show of one text. It keeps a huge paste quick to draw.
pub const MAX_SHOWN_BYTES: usize = 4096;
/// Work that ends sooner than this gets no status line, which would only flicker.
const STATUS_DELAY: Duration = Duration::from_millis(150);
const SPINNER: [char; 4] = ['|', '/', '-', '\\'];

/// From top to bottom.
#[derive(Default)]
pub struct Footer {
    /// Streamed text whose line has not ended yet.
    pub open_line: String,
    /// When the work under way began. Without work there is no status line.
    pub busy_since: Option<Instant>,
    pub status: String,
    /// What stands in the place of the status line when there is no work.
    pub state: String,
    /// Whether the work waits for the person. That hides the status line too.
    pub is_paused: bool,
    pub notice: Option<&'static str>,
    pub prompt: String,
    pub typed: String,
    /// In bytes of `typed`.
    pub cursor: usize,
}

#[derive(Default, PartialEq)]
pub struct Frame {
    pub rows: Vec<String>,
    pub cursor_row: usize,
    pub cursor_column: usize,
}

impl Footer {
    pub fn lay_out(&self, columns: usize, height: usize) -> Frame {
        // Terminals differ on where the cursor is once the last column is filled.
        let width = columns.saturating_sub(1).max(2);
        let mut rows = Vec::new();
        if !self.open_line.is_empty() {
            rows = wrap(&wrapping::at_words(&text::escape(&self.open_line), width), width);
        }
        if let Some(notice) = self.notice {
            for row in wrap(notice, width) {
                rows.push(styling::paint(styling::BOLD, &row));
            }
        } else if let Some(status) = self.status_line() {
            rows.push(styling::paint(styling::DIM, &wrap(&status, width)[0]));
        }
        let mut frame = self.lay_out_typed(width, (height / 2).max(1));
        // Keep within the screen, since a row that scrolls off the top cannot be erased.
        let room = height.saturating_sub(frame.rows.len() + 1);
        rows.drain(..rows.len().saturating_sub(room));
        frame.cursor_row += rows.len();
        rows.append(&mut frame.rows);
        Frame { rows, ..frame }
    }

    fn status_line(&self) -> Option<String> {
        let Some(took) = self.busy_since.map(|since| since.elapsed()) else {
            return Some(self.state.clone()).filter(|state| !state.is_empty());
        };
        if self.is_paused || took < STATUS_DELAY {
            return None;
        }
        let spinner = SPINNER[(took.as_millis() / 250) as usize % SPINNER.len()];
        let time = match took.as_secs() {
            seconds @ ..60 => format!("{seconds}s"),
            seconds => format!("{}m{:02}s", seconds / 60, seconds % 60),
        };
        Some(format!("{spinner} {time} {}", self.status))
    }

    /// The rows around the cursor.
    fn lay_out_typed(&self, width: usize, height: usize) -> Frame {
        let (before, after) = self.typed.split_at_checked(self.cursor).unwrap_or((&self.typed, ""));
        let before =
            format!("{}{}", self.prompt, text::tail(before, MAX_SHOWN_BYTES)).replace('\n', "\n  ");
        let after = text::head(after, MAX_SHOWN_BYTES).replace('\n', "\n  ");
        let mut rows = wrap(&format!("{before}{after}"), width);
        let to_cursor = wrap(&before, width);
        let row = to_cursor.len() - 1;
        let first = (row + 1).saturating_sub(height);
        rows.drain(..first);
        rows.truncate(height);
        let cursor_column = to_cursor[row].chars().map(width_of).sum();
        Frame { rows, cursor_row: row - first, cursor_column }
    }
}

/// At least one row, with no control character in any.
fn wrap(text: &str, width: usize) -> Vec<String> {
    let mut rows = Vec::new();
    let mut row = String::new();
    let mut used = 0;
    for character in text::escape(text).replace('\t', "    ").chars() {
        if character == '\n' || used + width_of(character) > width {
            rows.push(mem::take(&mut row));
            used = 0;
        }
        if character != '\n' {
            row.push(character);
            used += width_of(character);
        }
    }
    rows.push(row);
    rows
}

/// A Chinese character takes two columns, and an accent none.
fn width_of(character: char) -> usize {
    character.width().unwrap_or(0)
}
