//! One agent's log, played as a row of requests with their replies.

use std::path::Path;

use harness_llm::{Assistant, Message, Reply, Stop};

use crate::agent::turn_end::TurnEnd;
use crate::features::compaction::summariser;
use crate::os::error::Error;
use crate::session::event::Event;
use crate::session::log::Log;
use crate::session::projection;
use crate::session::records::Header;

pub struct Tape {
    events: Vec<Event>,
    /// Where each `request/start` is among the events.
    starts: Vec<usize>,
    pub played: usize,
}

pub struct Exchange {
    pub header: Header,
    pub messages: Vec<Message>,
    /// `None` if the request failed or was cancelled.
    pub reply: Option<Reply>,
}

impl Tape {
    pub fn read(path: &Path) -> Result<Tape, Error> {
        let log = Log::read(path)?;
        log.check_understood()?;
        let is_start =
            |position: &usize| matches!(log.events[*position], Event::RequestStart { .. });
        let starts = (0..log.events.len()).filter(is_start).collect();
        Ok(Tape { events: log.events, starts, played: 0 })
    }

    /// The first that has not been played. Its request is rebuilt, as the first law promises.
    pub fn upcoming(&self) -> Option<Exchange> {
        let start = *self.starts.get(self.played)?;
        let end = self.starts.get(self.played + 1).copied().unwrap_or(self.events.len());
        let (header, messages) = projection::rebuild(&self.events[..start])?;
        Some(Exchange {
            header: header.clone(),
            messages,
            reply: reply_in(&self.events[start..end]),
        })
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
            end if TurnEnd::MaxTokens.is_reason_of(end) => stop = Stop::MaxTokens,
            _ => {}
        }
    }
    Some(Reply { message: message?, usage, stop })
}
