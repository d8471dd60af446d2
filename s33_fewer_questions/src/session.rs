//! An open log: its events in memory, and the file that each one reaches at once.

pub mod cache;
pub mod contents;
pub mod edits;
pub mod envelope;
pub mod event;
pub mod fork;
pub mod ids;
pub mod journal;
pub mod latest;
pub mod log;
pub mod projection;
pub mod records;
pub mod recovery;
pub mod store;
pub mod usage;

use std::path::{Path, PathBuf};

use crate::os::error::Error;
use crate::session::cache::Cache;
use crate::session::event::Event;
use crate::session::fork::Fork;
use crate::session::journal::Journal;
use crate::session::log::Log;
use crate::session::store::Store;

/// The log that this process is writing: the events so far, and their file.
pub struct Session {
    path: PathBuf,
    /// `None` in a run that only reports, which must leave no trace.
    journal: Option<Journal>,
    events: Vec<Event>,
    cache: Cache,
    /// The event that will mark where inherited history ends, if there is any.
    end_seed: Option<Event>,
}

pub enum SessionChoice {
    /// In this file, or else in the workspace's store.
    New(Option<PathBuf>),
    Resume(PathBuf),
    Latest,
    Fork {
        parent: PathBuf,
        at: Option<usize>,
        log: Option<PathBuf>,
    },
}

impl SessionChoice {
    pub fn named_log(&self) -> Option<PathBuf> {
        match self {
            SessionChoice::New(log) | SessionChoice::Fork { log, .. } => log.clone(),
            SessionChoice::Resume(log) => Some(log.clone()),
            SessionChoice::Latest => None,
        }
    }
}

impl Session {
    pub fn open(choice: &SessionChoice, store: &Store) -> Result<Session, Error> {
        match choice {
            SessionChoice::New(log) => Session::create(&store.new_log(log.as_deref())?),
            SessionChoice::Resume(log) => Session::resume(log),
            SessionChoice::Latest => Session::resume(&store.latest_log()?),
            SessionChoice::Fork { parent, at, log } => {
                let fork = Fork::of(parent, *at)?;
                let path = store.new_log(log.as_deref())?;
                let parent = Some(fork.write_to(&path)?);
                Ok(Session { end_seed: Some(Event::EndSeed { parent }), ..Session::resume(&path)? })
            }
        }
    }

    pub fn create(path: &Path) -> Result<Session, Error> {
        let journal = Journal::create(path)?;
        let mut session = Session::new(path, Some(journal), Vec::new());
        session.append(Event::SessionStart { version: log::VERSION })?;
        Ok(session)
    }

    fn resume(path: &Path) -> Result<Session, Error> {
        let mut journal = Journal::reopen(path)?;
        let log = Log::read(path)?;
        log.check_understood()?;
        journal.repair_end(&log.contents)?;
        Ok(Session::new(path, Some(journal), log.events))
    }

    /// The same events as `open` would give, but nothing is ever written.
    pub fn unsaved(choice: &SessionChoice, store: &Store) -> Result<Session, Error> {
        let log = match choice {
            SessionChoice::Resume(log) => Log::read(log)?,
            SessionChoice::Latest => Log::read(&store.latest_log()?)?,
            _ => return Ok(Session::new(Path::new(""), None, Vec::new())),
        };
        log.check_understood()?;
        Ok(Session::new(Path::new(""), None, log.events))
    }

    fn new(path: &Path, journal: Option<Journal>, events: Vec<Event>) -> Session {
        let cache = Cache::fresh(&events);
        let end_seed = if events.is_empty() { None } else { Some(Event::EndSeed { parent: None }) };
        Session { path: path.into(), journal, events, cache, end_seed }
    }

    pub fn append(&mut self, event: Event) -> Result<(), Error> {
        if let Some(journal) = &mut self.journal {
            journal.append(&log::encode(self.events.len() + 1, &event))?;
        }
        self.events.push(event);
        self.cache.advance(&self.events);
        Ok(())
    }

    pub fn sync(&self) -> Result<(), Error> {
        match &self.journal {
            Some(journal) => journal.sync(),
            None => Ok(()),
        }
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

    pub fn is_saved(&self) -> bool {
        self.journal.is_some()
    }

    pub fn cache(&self) -> &Cache {
        &self.cache
    }

    pub fn take_end_seed(&mut self) -> Option<Event> {
        self.end_seed.take()
    }
}
