//! Writes to the terminal. Unlike `println!`, nothing here panics on a closed pipe.

use std::env;
use std::io::{self, IsTerminal, Write};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering};

use harness_llm::Progress;

use crate::text;

pub const DIM: u8 = 2;
pub const RED: u8 = 31;
pub const GREEN: u8 = 32;
pub const CYAN: u8 = 36;

/// Why standard output stopped taking text, if it has.
static CLOSED: OnceLock<io::ErrorKind> = OnceLock::new();
static MID_LINE: AtomicBool = AtomicBool::new(false);

/// Writes part of the conversation, at once.
pub fn print(text: &str) {
    write(&text::escape(text));
}

/// Writes a line in one of the colours above, if colour is welcome.
pub fn coloured(colour: u8, text: &str) {
    if !io::stdout().is_terminal() || env::var_os("NO_COLOR").is_some_and(|value| !value.is_empty())
    {
        return line(text);
    }
    end_line();
    write(&format!("\x1b[{colour}m{}\x1b[0m\n", text::escape(text)));
}

fn write(text: &str) {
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
    if io::stdout().is_terminal() { line(text) } else { write(&format!("{text}\n")) }
}

pub fn end_line() {
    if MID_LINE.load(Ordering::Relaxed) {
        print("\n");
    }
}

/// Writes to standard error, which is for whatever is not the conversation.
pub fn note(text: &str) {
    end_line();
    let _ = io::stderr().write_all(format!("{}\n", text::escape(text)).as_bytes());
}

/// Asks for input. The person's own Enter ends this line.
pub fn prompt(text: &str) {
    end_line();
    // After `2>errors.txt`, nobody would see the question there.
    if !io::stderr().is_terminal() && io::stdout().is_terminal() {
        print(text);
        return MID_LINE.store(false, Ordering::Relaxed);
    }
    let _ = io::stderr().write_all(text::escape(text).as_bytes());
}

pub fn warn(text: &str) {
    note(&format!("warning: {text}"));
}

pub fn show_progress(progress: Progress) {
    match progress {
        Progress::Text(text) => print(text),
        Progress::Retry { error, wait } => {
            warn(&format!("{}; trying again in {wait:.1?}", error.cause));
        }
    }
}

pub fn show_retries(progress: Progress) {
    if let Progress::Retry { .. } = progress {
        show_progress(progress);
    }
}

/// Whether standard output has lost its reader, as it does in `... | head`.
pub fn is_closed() -> bool {
    CLOSED.get().is_some()
}

/// A reader that leaves has had what it wanted. Any other failure, such as a full disk, is a loss.
pub fn has_lost_output() -> bool {
    CLOSED.get().is_some_and(|why| *why != io::ErrorKind::BrokenPipe)
}
