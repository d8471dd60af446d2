//! Reads standard input a line at a time, whatever its bytes, and tells a command from a message.

use std::io::{self, BufRead, IsTerminal, Read};

use crate::plumbing::ui;

const MAX_LINE_BYTES: u64 = 8 << 20;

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
        if let Some(command) = trimmed.strip_prefix('/') {
            let (name, rest) = command.split_once(char::is_whitespace).unwrap_or((command, ""));
            let is_name = !name.is_empty() && name.chars().all(|c| c.is_ascii_alphabetic());
            if is_name && !command.contains('\n') {
                return Some(Input::Command(name.into(), rest.trim().into()));
            }
        }
        Some(Input::Message(line.into()))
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
        if bytes.ends_with(b"\n") || (count as u64) < MAX_LINE_BYTES {
            let line = String::from_utf8_lossy(&bytes);
            return Some(line.trim_start_matches('\u{feff}').trim_end_matches(['\r', '\n']).into());
        }
        ui::warn("a line of over 8 MiB was not sent; send a shorter one");
        stdin.skip_until(b'\n').ok()?;
    }
}
