//! Reads a journal back, and tells its whole lines from one that a crash cut short.

use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;

use serde_json::{Map, Value};

use crate::os::error::Error;
use crate::session::journal;

/// A journal as it was read. It is bytes and not text: a crash can tear a character in two.
pub struct Contents {
    bytes: Vec<u8>,
    /// Any more bytes than these are a line that a crash cut short.
    sound_bytes: usize,
}

impl Contents {
    pub fn read(path: &Path) -> Result<Contents, Error> {
        journal::check_exists(path)?;
        match fs::read(path) {
            Ok(bytes) => Ok(Contents::new(bytes)),
            Err(error) => Err(journal::unreadable(path, &format!("{error}; check the file"))),
        }
    }

    /// Only the first `lines`, and of those at most 16 MiB.
    pub fn read_start(path: &Path, lines: usize) -> io::Result<Contents> {
        let mut file = BufReader::new(File::open(path)?.take(16 << 20));
        let mut bytes = Vec::new();
        for _ in 0..lines {
            file.read_until(b'\n', &mut bytes)?;
        }
        Ok(Contents::new(bytes))
    }

    pub fn new(bytes: Vec<u8>) -> Contents {
        let last_start = bytes.iter().rposition(|byte| *byte == b'\n').map_or(0, |end| end + 1);
        let last = without_mark(&bytes[last_start..]);
        let is_whole = last.trim_ascii().is_empty()
            || serde_json::from_slice::<Map<String, Value>>(last).is_ok();
        Contents { sound_bytes: if is_whole { bytes.len() } else { last_start }, bytes }
    }

    pub fn is_torn(&self) -> bool {
        self.sound_bytes < self.bytes.len()
    }

    /// All but a torn last line.
    pub fn sound(&self) -> &[u8] {
        &self.bytes[..self.sound_bytes]
    }

    /// Each whole line that is not blank, after its number in the file.
    pub fn lines(&self) -> Vec<(usize, &[u8])> {
        let lines = self.sound().split(|byte| *byte == b'\n').map(without_mark);
        (1..).zip(lines).filter(|(_, line)| !line.trim_ascii().is_empty()).collect()
    }
}

fn without_mark(line: &[u8]) -> &[u8] {
    line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(line)
}
