//! Reads standard input, a line at a time.

use std::io::{self, BufRead, IsTerminal, Read};

use crate::ui;

const MAX_LINE_BYTES: u64 = 8 << 20;

pub fn is_terminal() -> bool {
    io::stdin().is_terminal()
}

/// Returns `None` at the end of the input.
pub fn read_line() -> Option<String> {
    let mut stdin = io::stdin().lock();
    loop {
        let mut bytes = Vec::new();
        match (&mut stdin).take(MAX_LINE_BYTES).read_until(b'\n', &mut bytes).ok()? as u64 {
            0 => return None,
            MAX_LINE_BYTES if !bytes.ends_with(b"\n") => {
                ui::warn("a line of over 8 MiB was not sent; send a shorter one");
                stdin.skip_until(b'\n').ok()?;
            }
            _ => {
                let line = String::from_utf8_lossy(&bytes);
                return Some(
                    line.trim_start_matches('\u{feff}').trim_end_matches(['\r', '\n']).into(),
                );
            }
        }
    }
}

/// Splits `/name rest`. A line such as `/usr/bin/x crashes` is not a command.
pub fn as_command(line: &str) -> Option<(&str, &str)> {
    let line = line.trim().strip_prefix('/')?;
    let (name, rest) = line.split_once(char::is_whitespace).unwrap_or((line, ""));
    let is_name = !name.is_empty() && name.chars().all(|c| c.is_ascii_alphabetic());
    (is_name && !line.contains('\n')).then_some((name, rest.trim()))
}
