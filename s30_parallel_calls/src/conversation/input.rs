//! Reads standard input a line at a time, and tells a command from a message.

use std::fs;
use std::io::{self, BufRead, IsTerminal, Read};
use std::os::unix::fs::FileTypeExt;

use crate::os::error::Error;
use crate::os::{lookalike, ui};

const MAX_LINE_BYTES: u64 = 8 << 20;
const MAX_ATTACHED_BYTES: u64 = 1 << 20;

pub enum Input {
    /// The name after the `/`, and the rest of the line.
    Command(String, String),
    Message(String),
    /// Nothing was typed, but there is work to do.
    Woken,
}

impl Input {
    /// Gives `None` for a blank line. A line such as `/usr/bin/x crashes` is not a command.
    pub fn parse(line: &str) -> Option<Input> {
        let trimmed = line.trim();
        if trimmed.is_empty() {
            return None;
        }
        // A Chinese input method types one of the other two for the slash.
        if let Some(command) = trimmed.strip_prefix(['/', '／', '、']) {
            let (name, rest) = command.split_once(char::is_whitespace).unwrap_or((command, ""));
            let name = lookalike::narrow(name);
            let is_name = name.starts_with(|c: char| c.is_ascii_alphabetic())
                && name.chars().all(|c| c.is_ascii_alphanumeric() || "-_".contains(c));
            if is_name && !command.contains('\n') {
                return Some(Input::Command(name, rest.trim().into()));
            }
        }
        Some(Input::Message(line.into()))
    }
}

pub fn no_such_command(name: &str) -> String {
    let remedy = "To send the line as a message, put a word before it";
    format!("there is no command /{name}; /help lists them. {remedy}")
}

/// A paste of nothing but commands is those commands. Any other is one message, so that a line
/// of some pasted log is never obeyed.
pub fn split_paste(text: &str) -> Vec<&str> {
    let is_command = |line: &&str| matches!(Input::parse(line), Some(Input::Command(..)));
    let lines = text.lines().filter(|line| !line.trim().is_empty());
    let (commands, others): (Vec<&str>, Vec<&str>) = lines.partition(is_command);
    if let Some(command) = commands.first() {
        if others.is_empty() {
            return commands;
        }
        ui::warn(&format!(
            "a paste is one message, so `{command}` is sent as text; to run it, enter it alone"
        ));
    }
    vec![text]
}

/// `task`, and then all of standard input.
pub fn attach_to(task: &str) -> Result<String, Error> {
    let refuse = |why: &str| Error::Usage(format!("`-` attaches standard input, but {why}"));
    if is_terminal() {
        return Err(refuse("that is a terminal; pipe something in, or put the task in quotes"));
    }
    let mut bytes = Vec::new();
    let outcome = io::stdin().take(MAX_ATTACHED_BYTES + 1).read_to_end(&mut bytes);
    outcome.map_err(|error| refuse(&format!("it cannot be read: {error}")))?;
    if bytes.len() as u64 > MAX_ATTACHED_BYTES {
        return Err(refuse("it is over 1 MiB; send less"));
    }
    if str::from_utf8(&bytes).is_err() {
        ui::warn("standard input is not UTF-8, so the model is sent \u{fffd} for some of it");
    }
    let text = String::from_utf8_lossy(&bytes);
    let text = text.trim_start_matches('\u{feff}');
    if text.trim().is_empty() {
        return Err(refuse("it is empty"));
    }
    Ok(if task.is_empty() { text.into() } else { format!("{task}\n\n{text}") })
}

/// It is not read unasked: a pipe that a script merely inherited may never end.
pub fn warn_if_piped() {
    if is_piped() {
        ui::warn(
            "standard input is not read; a `-` after a task attaches it, and </dev/null ends this warning",
        );
    }
}

pub fn is_piped() -> bool {
    let Ok(stdin) = fs::metadata("/dev/stdin") else { return false };
    let kind = stdin.file_type();
    kind.is_fifo() || kind.is_socket() || (kind.is_file() && stdin.len() > 0)
}

/// Asks for a yes or a no, before anything else reads the keyboard. With nobody there it is a no.
pub fn confirm(question: &str) -> bool {
    if !is_terminal() || !(io::stderr().is_terminal() || io::stdout().is_terminal()) {
        return false;
    }
    loop {
        ui::prompt(question);
        match read_line().unwrap_or_default().trim().to_lowercase().as_str() {
            "y" | "yes" => return true,
            "n" | "no" | "" => return false,
            _ => ui::warn("answer y or n first"),
        }
    }
}

pub fn is_terminal() -> bool {
    io::stdin().is_terminal()
}

/// Returns `None` at the end of the input.
pub fn read_line() -> Option<String> {
    let mut stdin = io::stdin().lock();
    loop {
        let mut bytes = Vec::new();
        let count = (&mut stdin).take(MAX_LINE_BYTES).read_until(b'\n', &mut bytes).ok()?;
        if count == 0 {
            return None;
        }
        if !bytes.ends_with(b"\n") && count as u64 == MAX_LINE_BYTES {
            ui::warn("a line of over 8 MiB was not sent; send a shorter one");
            stdin.skip_until(b'\n').ok()?;
        } else if let Ok(line) = str::from_utf8(&bytes) {
            return Some(line.trim_start_matches('\u{feff}').trim_end_matches(['\r', '\n']).into());
        } else {
            // Without that mode, a terminal's backspace erases only one byte of a character.
            ui::warn("a line that is not UTF-8 was not sent; on a terminal, run `stty iutf8`");
        }
    }
}
