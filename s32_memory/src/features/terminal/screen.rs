//! Prints above a footer that stays at the end of the output, from any thread, and never through it.

use std::sync::Mutex;
use std::{io, mem};

use crate::features::terminal::footer::{self, Footer, Frame};
use crate::features::terminal::styling::Markdown;
use crate::features::terminal::tty::{self, Tty};
use crate::features::terminal::wrapping;
use crate::os::sync::lock;
use crate::os::{text, ui};

/// A terminal that knows these shows all that lies between them at once.
const BEGIN_UPDATE: &str = "\x1b[?2026h";
const END_UPDATE: &str = "\x1b[?2026l";
/// From the second column, since some terminals take an erasure from the top corner for a `clear`.
const ERASE_DOWN: &str = "\r\x1b[K\x1b[C\x1b[J\r";

/// `None` while the terminal is in its ordinary state.
static SCREEN: Mutex<Option<Screen>> = Mutex::new(None);

struct Screen {
    tty: Tty,
    footer: Footer,
    drawn: Frame,
    markdown: Markdown,
    /// The lines that wait to be printed, while output is held back.
    held: Option<String>,
    rewraps: bool,
}

pub fn open() -> io::Result<()> {
    // It has to look at standard output before we take that away.
    ui::is_colour_welcome();
    ui::print_through(print);
    let tty = Tty::take()?;
    let screen = Screen {
        tty,
        footer: Footer::default(),
        drawn: Frame::default(),
        markdown: Markdown::default(),
        held: None,
        rewraps: tty::rewraps(),
    };
    *lock(&SCREEN) = Some(screen);
    Ok(())
}

pub fn close() {
    let mut slot = lock(&SCREEN);
    if let Some(mut screen) = slot.take() {
        let last_lines = screen.held.take().unwrap_or_default();
        screen.draw(&last_lines, Frame::default());
        screen.tty.give_back();
    }
}

pub fn is_open() -> bool {
    lock(&SCREEN).is_some()
}

/// Prints whole lines, which the caller has made safe. Returns false if the screen is not open.
pub fn print(lines: &str) -> bool {
    let mut slot = lock(&SCREEN);
    let Some(screen) = slot.as_mut() else { return false };
    let ending = if lines.is_empty() || lines.ends_with('\n') { "" } else { "\n" };
    screen.print(&format!("{lines}{ending}"));
    true
}

/// Styles and prints each line once it is whole. Until then it is part of the footer.
pub fn print_markdown(piece: &str) -> bool {
    let mut slot = lock(&SCREEN);
    let Some(screen) = slot.as_mut() else { return false };
    let lines = screen.markdown.push(piece, screen.tty.size().0);
    screen.footer.open_line =
        text::tail(screen.markdown.open_line(), footer::MAX_SHOWN_BYTES).into();
    if !lines.is_empty() {
        screen.print(&lines);
    }
    true
}

/// Prints what is left of the text, and closes any block that it left open.
pub fn end_markdown() {
    if let Some(screen) = lock(&SCREEN).as_mut() {
        let mut markdown = mem::take(&mut screen.markdown);
        screen.footer.open_line.clear();
        if !markdown.open_line().is_empty() {
            screen.print(&markdown.push("\n", screen.tty.size().0));
        }
    }
}

/// Holds back what is printed after `lines`. Returns false if the screen is not open.
pub fn print_and_hold(lines: &str) -> bool {
    let mut slot = lock(&SCREEN);
    let Some(screen) = slot.as_mut() else { return false };
    // The bell calls back a person who has turned to something else.
    screen.tty.write("\x07");
    screen.show(lines);
    screen.held.get_or_insert_default();
    true
}

/// Prints `lines`, and then all that was held back.
pub fn print_and_release(lines: &str) {
    if let Some(screen) = lock(&SCREEN).as_mut() {
        let held = screen.held.take().unwrap_or_default();
        screen.show(&format!("{lines}{held}"));
    }
}

/// The change shows at the next `print` or `refresh`, so it is cheap to make often.
pub fn change(edit: impl FnOnce(&mut Footer)) {
    if let Some(screen) = lock(&SCREEN).as_mut() {
        edit(&mut screen.footer);
    }
}

pub fn set_status(status: &str) {
    change(|footer| footer.status = text::head(status, footer::MAX_SHOWN_BYTES).into());
}

pub fn refresh() {
    if let Some(screen) = lock(&SCREEN).as_mut() {
        screen.show("");
    }
}

pub fn clear() {
    if let Some(screen) = lock(&SCREEN).as_mut() {
        screen.tty.write("\x1b[H\x1b[2J");
        screen.drawn = Frame::default();
    }
}

pub fn suspend() {
    if let Some(screen) = lock(&SCREEN).as_mut() {
        screen.draw("", Frame::default());
        screen.tty.suspend();
    }
}

impl Screen {
    fn print(&mut self, lines: &str) {
        match &mut self.held {
            Some(held) => *held += lines,
            None => self.show(lines),
        }
    }

    fn show(&mut self, lines: &str) {
        let (columns, height) = self.tty.size();
        let frame = self.footer.lay_out(columns, height);
        if !lines.is_empty() || frame != self.drawn {
            self.draw(lines, frame);
        }
    }

    /// Erases the old footer, prints `lines` in its place, and draws the new one below them.
    fn draw(&mut self, lines: &str, frame: Frame) {
        let erase = up(self.rows_above_cursor()) + ERASE_DOWN;
        let rows = frame.rows.join("\n");
        let mut to_cursor = up(frame.rows.len().saturating_sub(frame.cursor_row + 1));
        to_cursor += &format!("\x1b[{}G", frame.cursor_column + 1);
        self.tty.write(&format!("{BEGIN_UPDATE}{erase}{lines}{rows}{to_cursor}{END_UPDATE}"));
        self.drawn = frame;
    }

    /// In a window that has narrowed, most terminals have broken the footer's rows into more.
    fn rows_above_cursor(&self) -> usize {
        let Frame { rows, cursor_row, cursor_column } = &self.drawn;
        if !self.rewraps {
            return *cursor_row;
        }
        let (width, _) = self.tty.size();
        let above =
            rows.iter().take(*cursor_row).map(|row| wrapping::columns(row).div_ceil(width).max(1));
        // A cursor at the end of a row that is now exactly full stays on that row.
        let is_at_end =
            rows.get(*cursor_row).is_some_and(|row| wrapping::columns(row) == *cursor_column);
        above.sum::<usize>() + cursor_column.saturating_sub(usize::from(is_at_end)) / width
    }
}

fn up(rows: usize) -> String {
    // Send nothing for 0 rows, since a terminal reads a count of 0 as 1.
    if rows == 0 { String::new() } else { format!("\x1b[{rows}A") }
}
