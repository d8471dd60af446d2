//! A file of JSON lines that has one writer, only grows, and survives a crash in the middle of a line.

use std::fs::{self, File, Metadata, OpenOptions, TryLockError};
use std::io::{self, Write};
use std::os::unix::fs::{MetadataExt, OpenOptionsExt};
use std::path::{Path, PathBuf};

use crate::os::error::Error;
use crate::session::contents::Contents;

/// The open file. It knows about lines, and nothing about events.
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
        let sound = contents.sound();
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

/// Makes a journal that starts with `lines`, and leaves it free to be reopened.
pub fn create_with(path: &Path, lines: &[u8]) -> Result<(), Error> {
    let mut journal = Journal::create(path)?;
    journal.append(lines)?;
    journal.file.unlock().map_err(|error| unwritable(path, error))
}

pub fn check_exists(path: &Path) -> Result<(), Error> {
    if !path.is_file() {
        return Err(Error::Usage(format!(
            "there is no log at {}; --sessions lists the ids",
            path.display()
        )));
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
