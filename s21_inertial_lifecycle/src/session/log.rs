//! The log's format: one JSON object a line, numbered from 1.

use std::path::Path;

use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::plumbing::error::Error;
use crate::plumbing::journal::{self, Contents};
use crate::plumbing::ui;
use crate::session::event::Event;

pub const VERSION: u64 = 1;

pub fn encode(seq: usize, event: &Event) -> Vec<u8> {
    #[derive(Serialize)]
    struct Line<'a> {
        seq: usize,
        time: u64,
        #[serde(flatten)]
        event: &'a Event,
        /// Tells a program that does not know this type that it may not skip it.
        #[serde(skip_serializing_if = "Option::is_none")]
        required: Option<bool>,
    }
    let required = matches!(event, Event::RequestRefused {} | Event::CompactionSummary(_));
    let line = Line { seq, time: journal::now_ms(), event, required: required.then_some(true) };
    serde_json::to_vec(&line).expect("an event is only text, numbers and lists")
}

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
            let (envelope, event) = decode(line).map_err(refuse)?;
            check_place(&envelope, &event, events.len() + 1).map_err(refuse)?;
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

/// What every line has, whether or not we know its type.
#[derive(Deserialize)]
struct Envelope {
    seq: usize,
    #[serde(rename = "type")]
    kind: String,
    #[serde(default)]
    required: bool,
}

fn decode(line: &[u8]) -> Result<(Envelope, Event), String> {
    let damaged = |error| format!("is not an event ({error}); repair it or start a new session");
    let envelope: Envelope = serde_json::from_slice(line).map_err(damaged)?;
    let event = match serde_json::from_slice(line) {
        Ok(event) => event,
        // `Unknown` has no data, so try the type alone, to tell a new type from damage.
        Err(error) => {
            serde_json::from_value(json!({ "type": envelope.kind })).map_err(|_| damaged(error))?
        }
    };
    Ok((envelope, event))
}

fn check_place(envelope: &Envelope, event: &Event, seq: usize) -> Result<(), String> {
    if envelope.seq != seq {
        return Err(format!("has seq {}, not {seq}; repair it", envelope.seq));
    }
    if let Event::SessionStart { version } = event {
        if *version != VERSION {
            return Err(format!("has format version {version}; open it with a newer program"));
        }
    } else if seq == 1 {
        return Err("is not a session/start; check the path".into());
    }
    Ok(())
}
