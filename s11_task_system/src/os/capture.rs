//! Takes in any amount of output in a fixed amount of memory, by keeping only its start and its latest end.
//! Of a line that is drawn again and again, such as a progress bar, it keeps the last frame.

use std::io::{self, Write};

use crate::os::text;

const EACH_END: usize = 64 * 1024;

#[derive(Default)]
pub struct Capture {
    kept: Vec<u8>,
    dropped: u64,
}

impl Capture {
    /// Decodes all the bytes at once, since a character may have come in two pieces.
    pub fn text(&self) -> String {
        text::without_colour(&String::from_utf8_lossy(&self.kept))
    }

    /// How many bytes from the middle were not kept.
    pub fn dropped(&self) -> u64 {
        self.dropped
    }

    /// As on a terminal, text that follows a `\r` takes the place of its line.
    fn draw(&mut self, frame: &[u8]) {
        if self.kept.ends_with(b"\r") && !matches!(frame.first(), None | Some(b'\r' | b'\n')) {
            let line = self.kept.iter().rposition(|byte| *byte == b'\n').map_or(0, |end| end + 1);
            // What lies before a gap is another line.
            self.kept.truncate(if self.dropped > 0 { line.max(EACH_END) } else { line });
        }
        self.kept.extend_from_slice(frame);
    }
}

impl Write for Capture {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        // Most output has no `\r`, and `contains` finds that out far sooner than a split.
        if bytes.contains(&b'\r') {
            bytes.split_inclusive(|byte| *byte == b'\r').for_each(|frame| self.draw(frame));
        } else {
            self.draw(bytes);
        }
        if let Some(excess) = self.kept.len().checked_sub(2 * EACH_END) {
            self.kept.drain(EACH_END..EACH_END + excess);
            self.dropped += excess as u64;
        }
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
