//! The log's format: one JSON object a line, numbered from 1.

use std::fs;
use std::path::Path;
use std::time::{SystemTime, UNIX_EPOCH};

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use crate::error::Error;
use crate::event::Event;
use crate::ui;

pub const VERSION: u64 = 1;

#[derive(Serialize)]
struct Written<'a> {
    seq: usize,
    time: u64,
    #[serde(flatten)]
    event: &'a Event,
    /// Tells a program that does not know this type that it may not skip it.
    #[serde(skip_serializing_if = "Option::is_none")]
    required: Option<bool>,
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

pub fn now_ms() -> u64 {
    SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_millis() as u64
}

pub fn encode(seq: usize, event: &Event) -> String {
    let required = matches!(event, Event::CompactionSummary(_)).then_some(true);
    let line = Written { seq, time: now_ms(), event, required };
    serde_json::to_string(&line).expect("an event is only text, numbers and lists")
}

pub fn check_exists(path: &Path) -> Result<(), Error> {
    if !path.is_file() {
        return Err(Error::Usage(format!("there is no log at {}", path.display())));
    }
    Ok(())
}

#[derive(Default)]
pub struct Log {
    pub events: Vec<Event>,
    /// How many bytes of the file are sound. Any more are a line that a crash cut short.
    pub sound_bytes: u64,
    pub lacks_newline: bool,
    /// An unknown type of event, without which the messages would come out wrong.
    unknown_required: Option<String>,
}

impl Log {
    pub fn read(path: &Path) -> Result<Log, Error> {
        let refuse =
            |why: String| Error::Fatal(format!("cannot open the log {}: {why}", path.display()));
        check_exists(path)?;
        let bytes = fs::read(path).map_err(|error| refuse(format!("{error}; check the file")))?;
        let log = Log::parse(&bytes).map_err(refuse)?;
        if log.sound_bytes < bytes.len() as u64 {
            ui::warn(&format!("the last line of {} is torn, and is dropped", path.display()));
        }
        Ok(log)
    }

    /// Splits bytes, not text: a crash can tear a line in the middle of a character.
    pub fn parse(bytes: &[u8]) -> Result<Log, String> {
        let mut log = Log::default();
        for (number, whole) in (1..).zip(bytes.split_inclusive(|byte| *byte == b'\n')) {
            let line = whole.strip_prefix("\u{feff}".as_bytes()).unwrap_or(whole);
            let unfinished = !line.ends_with(b"\n");
            if !line.trim_ascii().is_empty() {
                if unfinished && serde_json::from_slice::<Map<String, Value>>(line).is_err() {
                    break;
                }
                log.add(line)
                    .map_err(|why| format!("line {number} {why}; the file is untouched"))?;
            }
            log.sound_bytes += whole.len() as u64;
            log.lacks_newline = unfinished;
        }
        if log.events.is_empty() {
            return Err("line 1 is not a whole session/start; start a new session".into());
        }
        Ok(log)
    }

    fn add(&mut self, line: &[u8]) -> Result<(), String> {
        let damaged =
            |error| format!("is not an event ({error}); repair it or start a new session");
        let Envelope { seq, kind, required } = serde_json::from_slice(line).map_err(damaged)?;
        let event = match serde_json::from_slice(line) {
            Ok(event) => event,
            // `Unknown` has no data, so try the type alone, to tell a new type from damage.
            Err(error) => {
                serde_json::from_value(json!({ "type": kind })).map_err(|_| damaged(error))?
            }
        };
        let expected = self.events.len() + 1;
        match event {
            _ if seq != expected => {
                return Err(format!("has seq {seq}, not {expected}; repair it"));
            }
            Event::SessionStart { version } if version != VERSION => {
                return Err(format!("has format version {version}; open it with a newer program"));
            }
            Event::SessionStart { .. } => {}
            _ if seq == 1 => return Err("is not a session/start; check the path".into()),
            Event::Unknown if required => self.unknown_required = Some(kind),
            _ => {}
        }
        self.events.push(event);
        Ok(())
    }

    /// Fails if this program could not tell what the model saw.
    pub fn check_understood(&self) -> Result<(), Error> {
        let Some(kind) = &self.unknown_required else { return Ok(()) };
        Err(Error::Fatal(format!("the log depends on `{kind}` events; use a later chapter for it")))
    }
}
