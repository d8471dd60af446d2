//! An open log: its events in memory, and the file that each one reaches at once.

pub mod contents;
pub mod envelope;
pub mod event;
pub mod journal;
pub mod latest;
pub mod log;
pub mod projection;
pub mod records;
pub mod recovery;
pub mod store;

use std::path::{Path, PathBuf};

use crate::os::error::Error;
use crate::session::event::Event;
use crate::session::journal::Journal;
use crate::session::log::Log;
use crate::session::store::Store;

/// The log that this process is writing: the events so far, and their file.
pub struct Session {
    path: PathBuf,
    journal: Journal,
    events: Vec<Event>,
}

pub enum SessionChoice {
    /// In this file, or else in the workspace's store.
    New(Option<PathBuf>),
    Resume(PathBuf),
    Latest,
}

impl Session {
    pub fn open(choice: &SessionChoice, store: &Store) -> Result<Session, Error> {
        match choice {
            SessionChoice::New(log) => Session::create(&store.new_log(log.as_deref())?),
            SessionChoice::Resume(log) => Session::resume(log),
            SessionChoice::Latest => Session::resume(&store.latest_log()?),
        }
    }

    pub fn create(path: &Path) -> Result<Session, Error> {
        let journal = Journal::create(path)?;
        let mut session = Session { path: path.into(), journal, events: Vec::new() };
        session.append(Event::SessionStart { version: log::VERSION })?;
        Ok(session)
    }

    fn resume(path: &Path) -> Result<Session, Error> {
        let mut journal = Journal::reopen(path)?;
        let log = Log::read(path)?;
        log.check_understood()?;
        journal.repair_end(&log.contents)?;
        Ok(Session { path: path.into(), journal, events: log.events })
    }

    pub fn append(&mut self, event: Event) -> Result<(), Error> {
        self.journal.append(&log::encode(self.events.len() + 1, &event))?;
        self.events.push(event);
        Ok(())
    }

    pub fn sync(&self) -> Result<(), Error> {
        self.journal.sync()
    }

    pub fn events(&self) -> &[Event] {
        &self.events
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn name(&self) -> String {
        self.path.file_name().unwrap_or_default().display().to_string()
    }
}
