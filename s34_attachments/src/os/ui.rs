//! Writes to the terminal. Unlike `println!`, nothing here panics on a closed pipe.

use std::env;
use std::io::{self, IsTerminal, Write};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use crate::os::text;

#[derive(Clone, Copy)]
pub enum Colour {
    Dim = 2,
    Red = 31,
    Green = 32,
    Cyan = 36,
}

#[derive(Clone, Copy, Default)]
pub struct Style {
    /// Whether to show the program's inner workings, on standard error.
    pub is_debug: bool,
    /// Whether every run must print the same text, and reach its end even if nobody reads it.
    pub is_demo: bool,
    /// Whether standard output takes only `data`. All other text then goes to standard error.
    pub is_data_only: bool,
}

// A process has one standard output, so what is known of it is global too.
static STYLE: OnceLock<Style> = OnceLock::new();
/// Why standard output stopped taking text, if it has.
static CLOSED: OnceLock<io::ErrorKind> = OnceLock::new();
/// Takes whole lines from `print` and `note`, and says whether it has shown them.
static SCREEN: OnceLock<fn(&str) -> bool> = OnceLock::new();
static MID_LINE: AtomicBool = AtomicBool::new(false);

/// Only the first call counts.
pub fn set_style(style: Style) {
    let _ = STYLE.set(style);
}

pub fn style() -> Style {
    STYLE.get().copied().unwrap_or_default()
}

/// Writes to standard output, at once.
pub fn print(text: &str) {
    if style().is_data_only {
        let _ = io::stderr().write_all(text::escape(text).as_bytes());
        return;
    }
    write(&text::escape(text));
}

/// For a front end that draws on the terminal itself, and must not be printed over.
pub fn print_through(screen: fn(&str) -> bool) {
    let _ = SCREEN.set(screen);
}

fn is_shown_on_screen(lines: &str) -> bool {
    SCREEN.get().is_some_and(|screen| screen(lines))
}

/// Remembers its first answer, since standard output is no terminal while a screen has taken it.
pub fn is_colour_welcome() -> bool {
    static IS_WELCOME: OnceLock<bool> = OnceLock::new();
    let is_refused = || env::var_os("NO_COLOR").is_some_and(|value| !value.is_empty());
    *IS_WELCOME.get_or_init(|| io::stdout().is_terminal() && !is_refused())
}

/// Writes a line in colour, if colour is welcome.
pub fn coloured(colour: Colour, text: &str) {
    if !is_colour_welcome() || style().is_data_only {
        return line(text);
    }
    end_line();
    write(&format!("\x1b[{}m{}\x1b[0m\n", colour as u8, text::escape(text)));
}

/// How long something took, to put after it. A demo leaves it out.
pub fn timing(took: Option<Duration>) -> String {
    match took {
        Some(took) if !style().is_demo => format!(" ({} ms)", took.as_millis()),
        _ => String::new(),
    }
}

/// Only the lines that changed.
pub fn diff(diff: &str) {
    let changes: Vec<&str> = diff.lines().filter(|line| !line.starts_with(' ')).collect();
    diff_with_context(&changes.join("\n"));
}

pub fn diff_with_context(diff: &str) {
    for line in diff.lines() {
        let colour = match line.chars().next() {
            Some('-') => Colour::Red,
            Some('+') => Colour::Green,
            _ => Colour::Dim,
        };
        coloured(colour, &format!("  {}", text::clip(line, text::PREVIEW_WIDTH)));
    }
}

fn write(text: &str) {
    if is_shown_on_screen(text) {
        return;
    }
    let mut stdout = io::stdout().lock();
    if let Err(error) = stdout.write_all(text.as_bytes()).and_then(|()| stdout.flush())
        && CLOSED.set(error.kind()).is_ok()
        && has_lost_output()
    {
        let _ = writeln!(io::stderr(), "error: the output is being lost: {error}");
    }
    if !text.is_empty() {
        MID_LINE.store(!text.ends_with('\n'), Ordering::Relaxed);
    }
}

/// Writes `text` on a line of its own.
pub fn line(text: &str) {
    end_line();
    print(&format!("{text}\n"));
}

/// Writes a line for another program to read, which gets the exact bytes.
pub fn data(text: &str) {
    let text = format!("{text}\n");
    if io::stdout().is_terminal() { write(&text::escape(&text)) } else { write(&text) }
}

pub fn end_line() {
    if MID_LINE.load(Ordering::Relaxed) {
        print("\n");
    }
}

/// Writes to standard error, which is for whatever is not the conversation.
pub fn note(text: &str) {
    end_line();
    let line = format!("{}\n", text::escape(text));
    if !is_shown_on_screen(&line) {
        let _ = io::stderr().write_all(line.as_bytes());
    }
}

/// Asks for input. The person's own Enter ends this line.
pub fn prompt(text: &str) {
    end_line();
    // Ask on standard output if only that is a terminal, as after `2>errors.txt`.
    if !io::stderr().is_terminal() && io::stdout().is_terminal() {
        print(text);
        return MID_LINE.store(false, Ordering::Relaxed);
    }
    let _ = io::stderr().write_all(text::escape(text).as_bytes());
}

pub fn warn(text: &str) {
    note(&format!("warning: {text}"));
}

/// Whether standard output has lost its reader, as it does in `... | head`.
pub fn is_closed() -> bool {
    CLOSED.get().is_some() && !style().is_demo
}

/// A reader that leaves has had what it wanted. Any other failure, such as a full disk, is a loss.
pub fn has_lost_output() -> bool {
    CLOSED.get().is_some_and(|why| *why != io::ErrorKind::BrokenPipe)
}
