//! Takes the terminal for this program's own drawing, and gives it back as it was found.

use std::fs::{File, OpenOptions};
use std::io::{self, IsTerminal, Write};
use std::os::fd::AsFd;
use std::time::Duration;
use std::{env, thread};

use rustix::process::{self, Signal};
use rustix::stdio;
use rustix::termios::{self, InputModes, LocalModes, OptionalActions, Termios};

/// With this on, the terminal marks where a paste starts and ends.
const MARK_PASTES: &str = "\x1b[?2004h";
const UNMARK_PASTES: &str = "\x1b[?2004l";

/// Whether all three streams are a terminal that can move its cursor, and we are not in the background.
pub fn is_usable() -> bool {
    let kind = env::var("TERM").unwrap_or_default().to_lowercase();
    let is_capable = !["", "dumb", "cons25", "emacs"].contains(&kind.as_str());
    let is_ours = termios::tcgetpgrp(io::stdin()) == Ok(process::getpgrp());
    is_capable && is_ours && io::stdout().is_terminal() && io::stderr().is_terminal()
}

/// Whether it is known to wrap its lines anew when the window narrows. If one that does not were
/// taken for it, output would be erased.
pub fn rewraps() -> bool {
    let signs = ["TMUX", "TERM_PROGRAM", "VTE_VERSION", "KONSOLE_VERSION", "WT_SESSION"];
    let kinds = ["tmux", "screen", "kitty", "alacritty", "foot", "ghostty", "wezterm"];
    let kind = env::var("TERM").unwrap_or_default();
    signs.iter().any(|name| env::var_os(name).is_some())
        || kinds.iter().any(|name| kind.contains(name))
}

pub struct Tty {
    output: File,
    found: Termios,
}

impl Tty {
    /// Until `give_back`, standard output leads nowhere, so only `write` reaches the terminal.
    pub fn take() -> io::Result<Tty> {
        let output = File::from(io::stdout().as_fd().try_clone_to_owned()?);
        let mut tty = Tty { output, found: termios::tcgetattr(io::stdin())? };
        stdio::dup2_stdout(OpenOptions::new().write(true).open("/dev/null")?)?;
        tty.make_raw();
        Ok(tty)
    }

    pub fn give_back(mut self) {
        self.restore();
        let _ = stdio::dup2_stdout(&self.output);
    }

    /// Does what Ctrl-Z does in a shell, and returns after `fg`.
    pub fn suspend(&mut self) {
        self.restore();
        let _ = process::kill_current_process_group(Signal::TSTP);
        // The signal may go to another thread, and take a moment to stop this one.
        thread::sleep(Duration::from_millis(200));
        self.make_raw();
    }

    /// Each key arrives at once and unechoed, and Ctrl-C is a key like any other.
    fn make_raw(&mut self) {
        let mut raw = self.found.clone();
        raw.local_modes -=
            LocalModes::ECHO | LocalModes::ICANON | LocalModes::IEXTEN | LocalModes::ISIG;
        raw.input_modes -= InputModes::ICRNL | InputModes::IXON;
        let _ = termios::tcsetattr(io::stdin(), OptionalActions::Now, &raw);
        self.write(MARK_PASTES);
    }

    fn restore(&mut self) {
        self.write(UNMARK_PASTES);
        let _ = termios::tcsetattr(io::stdin(), OptionalActions::Now, &self.found);
    }

    /// Fails only if the terminal has gone, and then the input ends too.
    pub fn write(&mut self, text: &str) {
        let _ = self.output.write_all(text.as_bytes());
    }

    /// The columns and the rows.
    pub fn size(&self) -> (usize, usize) {
        match termios::tcgetwinsize(&self.output) {
            Ok(size) if size.ws_col > 0 && size.ws_row > 0 => {
                (size.ws_col.into(), size.ws_row.into())
            }
            _ => (80, 24),
        }
    }
}
