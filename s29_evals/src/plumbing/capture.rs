//! Takes in any amount of output in a fixed amount of memory, by keeping only its start and its latest end.

use std::io::{self, Write};
use std::sync::{Arc, Mutex, MutexGuard};

use crate::plumbing::sync;

const EACH_END: usize = 64 * 1024;

#[derive(Default)]
pub struct Capture {
    kept: Vec<u8>,
    dropped: u64,
}

impl Capture {
    /// Decodes all the bytes at once, since a character may have come in two pieces.
    pub fn text(&self) -> String {
        String::from_utf8_lossy(&self.kept).into_owned()
    }

    /// How many bytes from the middle were not kept.
    pub fn dropped(&self) -> u64 {
        self.dropped
    }
}

impl Write for Capture {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.kept.extend_from_slice(bytes);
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
