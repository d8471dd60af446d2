//! What every request needs from the log, kept up to date instead of worked out anew.
//! It is never stored, and must always equal what a fresh projection would give.

use std::sync::Arc;

use harness_llm::Message;

use crate::event::{Event, Header};
use crate::projection;

#[derive(Debug, PartialEq)]
pub struct Derived {
    /// Shared, so that a request can hold the messages while its own events are appended.
    pub messages: Arc<Vec<Message>>,
    pub header: Option<Header>,
}

impl Derived {
    pub fn fresh(events: &[Event]) -> Derived {
        let messages = Arc::new(projection::derive_messages(events));
        Derived { messages, header: projection::latest_header(events).cloned() }
    }

    /// Takes in the last of `events`, by the same rule as a fresh projection.
    pub fn advance(&mut self, events: &[Event]) {
        match events.last() {
            // These come while a request holds the messages, and `make_mut` would copy them all.
            None | Some(Event::RequestStart { .. } | Event::RequestUsage(_)) => {}
            Some(Event::RequestHeader(_) | Event::CompactionSummary(_)) => {
                *self = Derived::fresh(events)
            }
            Some(event) => projection::project(event, Arc::make_mut(&mut self.messages)),
        }
    }
}
