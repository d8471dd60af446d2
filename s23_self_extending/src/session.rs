//! An open log: its events in memory, and the file that each one reaches at once.

use std::fs::{self, File, OpenOptions, TryLockError};
use std::io::{self, Write};
use std::os::unix::fs::{MetadataExt, OpenOptionsExt};
use std::path::{Path, PathBuf};

use crate::cli::Options;
use crate::derived::Derived;
use crate::error::Error;
use crate::event::Event;
use crate::log::{self, Log};
use crate::{fork, store};

pub struct Session {
    pub path: PathBuf,
    /// `None` in a run that only reports, which must leave no trace.
    file: Option<File>,
    events: Vec<Event>,
    derived: Derived,
    /// The event that will mark where inherited history ends, if there is any.
    pub end_seed: Option<Event>,
    /// After one failed write nothing more is tried, so the log never has a gap.
    failure: Option<String>,
}

impl Session {
    /// The session that the flags ask for.
    pub fn open(options: &Options, workspace: &Path) -> Result<Session, Error> {
        if let Some(parent) = &options.fork {
            let (parent, lines) = fork::seed(parent, options.fork_at)?;
            let path = options.transcript.clone().map_or_else(|| store::new_log(workspace), Ok)?;
            let mut copy = create_file(&path)?;
            let written = copy.write_all(&lines).and_then(|()| copy.unlock());
            written.map_err(|error| unwritable(&path, error))?;
            let end_seed = Some(Event::EndSeed { parent: Some(parent) });
            return Ok(Session { end_seed, ..Session::resume(&path)? });
        }
        match (&options.transcript, &options.resume) {
            _ if options.only_reports() => Session::unsaved(options, workspace),
            (Some(path), _) => Session::create(path),
            (_, Some(path)) => Session::resume(path),
            _ if options.resume_latest => Session::resume(&store::latest_log(workspace)?),
            _ => Session::create(&store::new_log(workspace)?),
        }
    }

    fn new(path: &Path, file: Option<File>, events: Vec<Event>) -> Session {
        let derived = Derived::fresh(&events);
        let end_seed = (!events.is_empty()).then_some(Event::EndSeed { parent: None });
        Session { path: path.into(), file, events, derived, end_seed, failure: None }
    }

    pub fn create(path: &Path) -> Result<Session, Error> {
        let mut session = Session::new(path, Some(create_file(path)?), Vec::new());
        session.append(Event::SessionStart { version: log::VERSION })?;
        Ok(session)
    }

    fn resume(path: &Path) -> Result<Session, Error> {
        log::check_exists(path)?;
        let mut file = open_locked(path, &mut OpenOptions::new())?;
        let log = Log::read(path)?;
        log.check_understood()?;
        // Mend the end first, or the next event would be glued to a fragment.
        file.set_len(log.sound_bytes)
            .and_then(|()| file.write_all(if log.lacks_newline { b"\n" } else { b"" }))
            .map_err(|error| unwritable(path, error))?;
        Ok(Session::new(path, Some(file), log.events))
    }

    fn unsaved(options: &Options, workspace: &Path) -> Result<Session, Error> {
        let log = match &options.resume {
            Some(path) => Log::read(path)?,
            None if options.resume_latest => Log::read(&store::latest_log(workspace)?)?,
            None => Log::default(),
        };
        log.check_understood()?;
        Ok(Session::new(Path::new(""), None, log.events))
    }

    pub fn events(&self) -> &[Event] {
        &self.events
    }

    pub fn derived(&self) -> &Derived {
        &self.derived
    }

    pub fn append(&mut self, event: Event) -> Result<(), Error> {
        if let Some(failure) = &self.failure {
            return Err(Error::Fatal(failure.clone()));
        }
        let line = log::encode(self.events.len() + 1, &event) + "\n";
        if let Some(file) = &self.file {
            append_whole(file, &line)
                .map_err(|error| unwritable(&self.path, error))
                .inspect_err(|error| self.failure = Some(error.to_string()))?;
        }
        self.events.push(event);
        self.derived.advance(&self.events);
        Ok(())
    }

    /// A write survives a crash of the program. This makes it survive one of the machine.
    pub fn sync(&self) -> Result<(), Error> {
        let Some(file) = &self.file else { return Ok(()) };
        file.sync_data().map_err(|error| unwritable(&self.path, error))
    }
}

fn create_file(path: &Path) -> Result<File, Error> {
    path.parent().map_or(Ok(()), fs::create_dir_all).map_err(|error| unwritable(path, error))?;
    open_locked(path, OpenOptions::new().create_new(true).mode(0o600))
}

/// A full disk may take half of a line. If so, takes it back.
fn append_whole(mut file: &File, line: &str) -> io::Result<()> {
    let before = file.metadata()?;
    // After `git clean -x`, writing would still succeed, and nobody could read it.
    if before.nlink() == 0 {
        return Err(io::Error::other("it has been deleted"));
    }
    file.write_all(line.as_bytes()).inspect_err(|_| _ = file.set_len(before.len()))
}

/// The system holds the lock, so it is freed however the process ends.
fn open_locked(path: &Path, options: &mut OpenOptions) -> Result<File, Error> {
    let name = path.display();
    let file = options.append(true).open(path).map_err(|error| match error.kind() {
        io::ErrorKind::AlreadyExists => {
            Error::Usage(format!("{name} already exists; use --resume"))
        }
        _ => unwritable(path, error),
    })?;
    match file.try_lock() {
        Ok(()) => Ok(file),
        Err(TryLockError::Error(error)) => Err(unwritable(path, error)),
        Err(TryLockError::WouldBlock) => {
            Err(Error::Fatal(format!("{name} is in use by another process; end that one first")))
        }
    }
}

pub fn unwritable(path: &Path, error: io::Error) -> Error {
    let remedy = "make room, or put the log elsewhere with --transcript";
    Error::Fatal(format!("cannot write the log at {}: {error}; {remedy}", path.display()))
}
