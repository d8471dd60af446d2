//! A pseudo-terminal as a person would see it: an emulator turns its bytes into rows of text.

use std::os::fd::OwnedFd;

use rustix::termios::{self, Winsize};

pub struct Window {
    terminal: OwnedFd,
    emulator: vt100::Parser,
    bytes_taken: usize,
    first_modes: String,
}

impl Window {
    pub(crate) fn new(terminal: OwnedFd) -> Window {
        let first_modes = modes(&terminal);
        let emulator = vt100::Parser::default();
        let mut window = Window { terminal, emulator, bytes_taken: 0, first_modes };
        window.resize(40, 120);
        window
    }

    pub(crate) fn handle(&self) -> OwnedFd {
        self.terminal.try_clone().unwrap()
    }

    /// `output` is all that was ever written.
    pub(crate) fn catch_up(&mut self, output: &[u8]) {
        self.emulator.process(&output[self.bytes_taken..]);
        self.bytes_taken = output.len();
    }

    pub(crate) fn bytes_taken(&self) -> usize {
        self.bytes_taken
    }

    /// A terminal marks a paste only if the program has asked for that.
    pub(crate) fn pasted(&self, text: &str) -> String {
        if self.screen().bracketed_paste() {
            format!("\x1b[200~{text}\x1b[201~")
        } else {
            text.into()
        }
    }

    pub fn resize(&mut self, rows: u16, columns: u16) {
        self.emulator.screen_mut().set_size(rows, columns);
        let size = Winsize { ws_row: rows, ws_col: columns, ws_xpixel: 0, ws_ypixel: 0 };
        termios::tcsetwinsize(&self.terminal, size).unwrap();
    }

    pub fn screen(&self) -> &vt100::Screen {
        self.emulator.screen()
    }

    pub fn text(&self) -> String {
        self.screen().contents()
    }

    /// The same, with a `|` where the cursor is.
    pub fn text_with_cursor(&self) -> String {
        let (row, column) = self.screen().cursor_position();
        let before = self.screen().contents_between(0, 0, row, column);
        let text = self.text();
        format!("{before}|{}", text.get(before.len()..).unwrap_or_default())
    }

    /// Whether a shell would find the terminal as it left it.
    pub fn is_as_found(&self) -> bool {
        modes(&self.terminal) == self.first_modes && !self.screen().bracketed_paste()
    }
}

fn modes(terminal: &OwnedFd) -> String {
    format!("{:?}", termios::tcgetattr(terminal).unwrap())
}
