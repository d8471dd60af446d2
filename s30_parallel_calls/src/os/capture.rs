//! Takes in any amount of output in a fixed amount of memory, by keeping only its start and its latest end.
//! Of a line that is drawn again and again, such as a progress bar, it keeps the last frame.

use std::io::{self, Write};
use std::sync::{Arc, Mutex, MutexGuard};

use crate::os::{sync, text};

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

/// A capture that one thread writes while others read it. Clones share it.
#[derive(Clone, Default)]
pub struct SharedCapture(Arc<Mutex<Capture>>);

impl SharedCapture {
    pub fn lock(&self) -> MutexGuard<'_, Capture> {
        sync::lock(&self.0)
    }
}

impl Write for SharedCapture {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.lock().write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// Enough for a secret of many lines to be seen whole.
const WATCHED_BYTES: usize = 16 * 1024;

pub struct Watched<'a> {
    capture: &'a mut Capture,
    on_lines: &'a dyn Fn(&str),
}

impl Capture {
    /// Whenever a line ends, `on_lines` is given the latest whole ones. A progress bar ends its with `\r`.
    pub fn watched_by<'a>(&'a mut self, on_lines: &'a dyn Fn(&str)) -> Watched<'a> {
        Watched { capture: self, on_lines }
    }
}

impl Write for Watched<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.capture.write_all(bytes)?;
        let kept = &self.capture.kept;
        let latest = &kept[kept.len().saturating_sub(WATCHED_BYTES)..];
        let is_end = |byte: &u8| b"\r\n".contains(byte);
        if bytes.iter().any(is_end)
            && let Some(end) = latest.iter().rposition(is_end)
        {
            (self.on_lines)(&text::without_colour(&String::from_utf8_lossy(&latest[..=end])));
        }
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
