//! The log's format: one JSON object a line, numbered from 1.

use std::path::Path;

use crate::os::error::Error;
use crate::os::ui;
use crate::session::contents::Contents;
use crate::session::event::Event;
use crate::session::{envelope, journal};

pub const VERSION: u64 = 1;

pub fn encode(seq: usize, event: &Event) -> Vec<u8> {
    // Mark an event that changes earlier messages, so that no older program skips it.
    let required = matches!(event, Event::RequestRefused {} | Event::CompactionSummary(_));
    envelope::encode(seq, event, required)
}

/// A file that has been read and parsed. Nothing can be added to it.
pub struct Log {
    pub events: Vec<Event>,
    pub contents: Contents,
    /// An unknown type of event, without which the messages would come out wrong.
    unknown_required: Option<String>,
}

impl Log {
    pub fn read(path: &Path) -> Result<Log, Error> {
        let log =
            Log::parse(Contents::read(path)?).map_err(|why| journal::unreadable(path, &why))?;
        if log.contents.is_torn() {
            ui::warn(&format!("the last line of {} is torn, and is dropped", path.display()));
        }
        Ok(log)
    }

    pub fn parse(contents: Contents) -> Result<Log, String> {
        let mut events = Vec::new();
        let mut unknown_required = None;
        for (number, line) in contents.lines() {
            let refuse = |why| format!("line {number} {why}; the file is untouched");
            let (envelope, event) = envelope::decode(events.len() + 1, line).map_err(refuse)?;
            check_start(&event, events.is_empty()).map_err(refuse)?;
            if envelope.required && matches!(event, Event::Unknown) {
                unknown_required = Some(envelope.kind);
            }
            events.push(event);
        }
        if events.is_empty() {
            return Err("line 1 is not a whole session/start; start a new session".into());
        }
        Ok(Log { events, contents, unknown_required })
    }

    /// Fails if this program could not tell what the model saw.
    pub fn check_understood(&self) -> Result<(), Error> {
        let Some(kind) = &self.unknown_required else { return Ok(()) };
        Err(Error::Fatal(format!("the log depends on `{kind}` events; use a later chapter for it")))
    }
}

fn check_start(event: &Event, is_first: bool) -> Result<(), String> {
    match event {
        Event::SessionStart { version: VERSION } => Ok(()),
        Event::SessionStart { version } => {
            Err(format!("has format version {version}; open it with a newer program"))
        }
        _ if is_first => Err("is not a session/start; check the path".into()),
        _ => Ok(()),
    }
}
