//! Takes in any amount of output in a fixed amount of memory, by keeping only its start and its latest end.
//! Of a line that is drawn again and again, such as a progress bar, it keeps the last frame.

use std::io::{self, Write};
use std::sync::{Arc, Mutex, MutexGuard};

use crate::os::{sync, text};

const EACH_END: usize = 64 * 1024;
/// The most of a command's output that is kept whole, for a result that will be saved.
pub const MAX_WHOLE_BYTES: usize = 4 << 20;

pub struct Capture {
    each_end: usize,
    kept: Vec<u8>,
    dropped: u64,
}

impl Default for Capture {
    fn default() -> Capture {
        Capture { each_end: EACH_END, kept: Vec::new(), dropped: 0 }
    }
}

impl Capture {
    pub fn large() -> Capture {
        Capture { each_end: MAX_WHOLE_BYTES / 2, ..Capture::default() }
    }

    /// Decodes all the bytes at once, since a character may have come in two pieces.
    pub fn text(&self) -> String {
        let (start, rest) = self.kept.split_at(self.each_end.min(self.kept.len()));
        let ends = [start, &rest[self.excess()..]].concat();
        text::without_colour(&String::from_utf8_lossy(&ends))
    }

    /// How many bytes from the middle were not kept.
    pub fn dropped(&self) -> u64 {
        self.dropped + self.excess() as u64
    }

    /// The bytes of the middle that are still held. They go in batches, since that moves all after them.
    fn excess(&self) -> usize {
        self.kept.len().saturating_sub(2 * self.each_end)
    }

    /// As on a terminal, text that follows a `\r` takes the place of its line.
    fn draw(&mut self, frame: &[u8]) {
        if self.kept.ends_with(b"\r") && !matches!(frame.first(), None | Some(b'\r' | b'\n')) {
            let line = self.kept.iter().rposition(|byte| *byte == b'\n').map_or(0, |end| end + 1);
            // What lies before a gap is another line.
            self.kept.truncate(if self.dropped > 0 { line.max(self.each_end) } else { line });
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
        let excess = self.excess();
        if excess > self.each_end / 2 {
            self.kept.drain(self.each_end..self.each_end + excess);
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
    pub fn large() -> SharedCapture {
        SharedCapture(Arc::new(Mutex::new(Capture::large())))
    }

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
