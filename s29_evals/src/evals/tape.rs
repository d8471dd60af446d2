//! One agent's log, read as a row of requests with their replies.

use std::path::Path;

use harness_llm::{Assistant, Message, Reply, Stop};
use serde_json::json;

use crate::context::{sections, summariser};
use crate::plumbing::error::Error;
use crate::plumbing::json_paths;
use crate::session::event::Event;
use crate::session::log::Log;
use crate::session::records::Header;
use crate::session::{latest, projection};

pub struct Tape {
    events: Vec<Event>,
    /// Where each `request/start` is among the events.
    starts: Vec<usize>,
    played: usize,
    /// What follows a request's number, to say whose it is.
    owner: String,
}

pub struct Exchange {
    pub name: String,
    pub header: Header,
    pub messages: Vec<Message>,
    /// `None` if the request failed or was cancelled.
    pub reply: Option<Reply>,
}

impl Tape {
    pub fn read(path: &Path, moved: &Move, owner: &str) -> Result<Tape, Error> {
        let log = Log::read(path)?;
        log.check_understood()?;
        let events: Vec<Event> = log.events.into_iter().map(|event| moved.apply(event)).collect();
        let starts = (0..events.len())
            .filter(|at| matches!(events[*at], Event::RequestStart { .. }))
            .collect();
        Ok(Tape { events, starts, played: 0, owner: owner.into() })
    }

    pub fn child_logs(&self) -> Vec<String> {
        let mut names = Vec::new();
        for event in &self.events {
            if let Event::SubagentStart { log, .. } = event {
                names.push(log.clone());
            }
        }
        names
    }

    pub fn next(&mut self) -> Result<Exchange, String> {
        let name = self.next_name();
        let start = *self
            .starts
            .get(self.played)
            .ok_or(format!("{name} is new: the recording ends before it"))?;
        self.played += 1;
        let end = self.starts.get(self.played).copied().unwrap_or(self.events.len());
        let before = &self.events[..start];
        let (header, messages) = match before.last() {
            Some(Event::CompactionStart { header, prompt }) => {
                (Some(&**header), vec![Message::User(prompt.clone())])
            }
            _ => (latest::header(before), projection::derive_messages(before)),
        };
        let header = header.ok_or(format!("{name} has no request/header before it"))?.clone();
        Ok(Exchange { name, header, messages, reply: reply_in(&self.events[start..end]) })
    }

    pub fn unplayed(&self) -> Option<String> {
        self.starts.get(self.played)?;
        Some(format!("{} was recorded, but this run never made it", self.next_name()))
    }

    fn next_name(&self) -> String {
        format!("request {}{}", self.played + 1, self.owner)
    }
}

/// `events` run from one request to the next.
fn reply_in(events: &[Event]) -> Option<Reply> {
    let (mut message, mut usage, mut stop) = (None, None, Stop::Finished);
    for event in events {
        match event {
            Event::AssistantMessage(said) => message = Some(said.clone()),
            Event::CompactionSummary(summary) => {
                let text = summary.text.trim_start_matches(summariser::PREFACE).into();
                message = Some(Assistant { text, ..Assistant::default() });
            }
            Event::RequestUsage(counts) => usage = Some(*counts),
            Event::TurnEnd { reason } if reason == "max-tokens" => stop = Stop::MaxTokens,
            _ => {}
        }
    }
    Some(Reply { message: message?, usage, stop })
}

/// A replay runs in another folder than its recording did. That is no difference, and a
/// recorded call that names the old folder must not reach back into it.
pub struct Move {
    /// The log's first.
    pub header: Header,
    from: String,
    to: String,
}

impl Move {
    pub fn to(root: &Path, log: &Path) -> Result<Move, Error> {
        let to = root.canonicalize().unwrap_or(root.into()).display().to_string();
        for event in Log::read(log)?.events {
            if let Event::RequestHeader(header) = event {
                let from = sections::workspace_in(&header.system).unwrap_or(&to).into();
                return Ok(Move { header: *header, from, to });
            }
        }
        Err(Error::Usage(format!("--replies {}: the log holds no request", log.display())))
    }

    fn apply(&self, event: Event) -> Event {
        let moved = json_paths::replace(&json!(event).to_string(), &self.from, &self.to);
        serde_json::from_str(&moved).unwrap_or(event)
    }
}
