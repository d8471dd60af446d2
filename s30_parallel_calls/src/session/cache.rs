//! What every request needs from the log, kept up to date instead of worked out anew.
//! It is never stored, and must always equal what a fresh projection would give.

use std::sync::Arc;

use harness_llm::Message;

use crate::session::event::Event;
use crate::session::records::Header;
use crate::session::{latest, projection};

#[derive(Debug, PartialEq)]
pub struct Cache {
    /// Shared, so that a request can hold the messages while its own events are appended.
    pub messages: Arc<Vec<Message>>,
    /// Shared with its event, since it holds the schema of every tool.
    pub header: Option<Arc<Header>>,
}

impl Cache {
    pub fn fresh(events: &[Event]) -> Cache {
        let messages = Arc::new(projection::derive_messages(events));
        Cache { messages, header: latest::header(events).cloned() }
    }

    /// Takes in the last of `events`, by the same rule as a fresh projection.
    pub fn advance(&mut self, events: &[Event]) {
        let Some(event) = events.last() else { return };
        match event {
            // Skip these. A request holds the messages then, so `make_mut` would copy them all.
            Event::RequestStart { .. } | Event::RequestUsage(_) | Event::RequestCost { .. } => {}
            Event::RequestHeader(_) | Event::CompactionSummary(_) | Event::RequestRefused {} => {
                *self = Cache::fresh(events)
            }
            _ => projection::project(event, Arc::make_mut(&mut self.messages)),
        }
    }
}
