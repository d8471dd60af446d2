//! A file of JSON lines that has one writer, only grows, and survives a crash in the middle of a line.

use std::fs::{self, File, Metadata, OpenOptions, TryLockError};
use std::io::{self, Write};
use std::os::unix::fs::{MetadataExt, OpenOptionsExt};
use std::path::{Path, PathBuf};
use std::time::{SystemTime, UNIX_EPOCH};

use serde_json::{Map, Value};

use crate::os::error::Error;

pub struct Journal {
    path: PathBuf,
    file: File,
    /// The file as we left it.
    written: Metadata,
    /// After one failed write nothing more is tried, so the file never has a gap.
    failure: Option<String>,
}

impl Journal {
    /// Makes the file and its folders. It never replaces a file.
    pub fn create(path: &Path) -> Result<Journal, Error> {
        if let Some(folder) = path.parent() {
            fs::create_dir_all(folder).map_err(|error| unwritable(path, error))?;
        }
        Journal::open(path, OpenOptions::new().create_new(true).mode(0o600))
    }

    pub fn reopen(path: &Path) -> Result<Journal, Error> {
        check_exists(path)?;
        Journal::open(path, &mut OpenOptions::new())
    }

    /// The system holds the lock, so it is freed however the process ends.
    fn open(path: &Path, options: &mut OpenOptions) -> Result<Journal, Error> {
        let name = path.display();
        let file = options.append(true).open(path).map_err(|error| match error.kind() {
            io::ErrorKind::AlreadyExists => {
                Error::Usage(format!("{name} already exists; use --resume"))
            }
            _ => unwritable(path, error),
        })?;
        let written = file.metadata().map_err(|error| unwritable(path, error))?;
        match file.try_lock() {
            Ok(()) => Ok(Journal { path: path.into(), file, written, failure: None }),
            Err(TryLockError::Error(error)) => Err(unwritable(path, error)),
            Err(TryLockError::WouldBlock) => Err(Error::Fatal(format!(
                "{name} is in use by another process; end that one first"
            ))),
        }
    }

    /// Drops a torn last line, or the next line would be glued to it.
    pub fn repair_end(&mut self, contents: &Contents) -> Result<(), Error> {
        let sound = &contents.bytes[..contents.sound_bytes];
        let cut = self.file.set_len(sound.len() as u64).and_then(|()| self.file.metadata());
        self.written = cut.map_err(|error| unwritable(&self.path, error))?;
        if sound.ends_with(b"\n") { Ok(()) } else { self.append(b"") }
    }

    /// Writes `line` and a newline, wholly or not at all.
    pub fn append(&mut self, line: &[u8]) -> Result<(), Error> {
        if self.failure.is_none() {
            let outcome = self.check_untouched().and_then(|()| self.write_whole(line));
            self.failure = outcome.err().map(|error| error.to_string());
        }
        match &self.failure {
            Some(failure) => Err(Error::Fatal(failure.clone())),
            None => Ok(()),
        }
    }

    /// A write to a file that was deleted or rewritten would succeed, and nobody could read it back.
    fn check_untouched(&self) -> Result<(), Error> {
        let stamp = |file: &Metadata| (file.len(), file.modified().ok());
        let fate = match fs::metadata(&self.path) {
            Err(_) => "deleted or moved",
            Ok(now) if now.ino() != self.written.ino() => "replaced",
            Ok(now) if stamp(&now) == stamp(&self.written) => return Ok(()),
            Ok(now) if now.len() == 0 => "emptied",
            Ok(_) => "changed",
        };
        let cause = format!("another program has {fate} the log at {}", self.path.display());
        Err(Error::Fatal(format!("{cause}; start again, with a log outside the workspace")))
    }

    /// A full disk may take half of a line. If so, takes it back.
    fn write_whole(&mut self, line: &[u8]) -> Result<(), Error> {
        match self.file.write_all(&[line, b"\n"].concat()).and_then(|()| self.file.metadata()) {
            Ok(now) => self.written = now,
            Err(error) => {
                let _ = self.file.set_len(self.written.len());
                return Err(unwritable(&self.path, error));
            }
        }
        Ok(())
    }

    /// A write survives a crash of the program. This makes it survive one of the machine.
    pub fn sync(&self) -> Result<(), Error> {
        self.file.sync_data().map_err(|error| unwritable(&self.path, error))
    }
}

/// A journal as it was read. It is bytes and not text: a crash can tear a character in two.
pub struct Contents {
    bytes: Vec<u8>,
    /// Any more bytes than these are a line that a crash cut short.
    sound_bytes: usize,
}

impl Contents {
    pub fn read(path: &Path) -> Result<Contents, Error> {
        check_exists(path)?;
        match fs::read(path) {
            Ok(bytes) => Ok(Contents::new(bytes)),
            Err(error) => Err(unreadable(path, &format!("{error}; check the file"))),
        }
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

    /// Each whole line that is not blank, after its number in the file.
    pub fn lines(&self) -> Vec<(usize, &[u8])> {
        let lines = self.bytes[..self.sound_bytes].split(|byte| *byte == b'\n').map(without_mark);
        (1..).zip(lines).filter(|(_, line)| !line.trim_ascii().is_empty()).collect()
    }
}

fn without_mark(line: &[u8]) -> &[u8] {
    line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(line)
}

pub fn now_ms() -> u64 {
    SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_millis() as u64
}

/// A name that nothing in `folder` has, made of the time and of this process's number.
pub fn fresh_path(folder: &Path) -> PathBuf {
    let mut paths =
        (now_ms()..).map(|time| folder.join(format!("{time}-{}.jsonl", std::process::id())));
    paths.find(|path| !path.exists()).expect("the times do not run out")
}

/// The journals in `folders`, by when each was last written.
pub fn oldest_first(folders: &[&Path]) -> Vec<PathBuf> {
    let mut paths = Vec::new();
    for entries in folders.iter().flat_map(fs::read_dir) {
        paths.extend(entries.flatten().map(|entry| entry.path()));
    }
    paths.retain(|path| path.extension().is_some_and(|end| end == "jsonl") && path.is_file());
    paths.sort_by_key(|path| (path.metadata().and_then(|file| file.modified()).ok(), path.clone()));
    paths
}

fn check_exists(path: &Path) -> Result<(), Error> {
    if !path.is_file() {
        return Err(Error::Usage(format!("there is no log at {}", path.display())));
    }
    Ok(())
}

pub fn unreadable(path: &Path, why: &str) -> Error {
    Error::Fatal(format!("cannot open the log {}: {why}", path.display()))
}

pub fn unwritable(path: &Path, error: io::Error) -> Error {
    let remedy = "make room, or put the log elsewhere with --transcript";
    Error::Fatal(format!("cannot write the log at {}: {error}; {remedy}", path.display()))
}
