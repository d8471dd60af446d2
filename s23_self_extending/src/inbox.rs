//! Events that wait for the next step, so that none lands between a call and its result.

use std::sync::{Arc, Mutex};

use crate::event::Event;
use crate::sync::lock;

/// Clones share one queue, and any thread may add to it.
#[derive(Clone, Default)]
pub struct Inbox(Arc<Mutex<Vec<Letter>>>);

struct Letter {
    event: Event,
    wants_answer: bool,
}

impl Inbox {
    /// Leaves a message that wants an answer: it keeps a turn going, or starts one.
    pub fn say(&self, source: &str, text: &str) {
        lock(&self.0).push(Letter { event: Event::message(source, text), wants_answer: true });
    }

    /// Leaves an event for the next step, without causing one.
    pub fn note(&self, event: Event) {
        lock(&self.0).push(Letter { event, wants_answer: false });
    }

    pub fn wants_answer(&self) -> bool {
        lock(&self.0).iter().any(|letter| letter.wants_answer)
    }

    /// Takes the oldest message from one source, and leaves the rest.
    pub fn take_from(&self, wanted: &str) -> Option<String> {
        let mut taken = None;
        lock(&self.0).retain(|letter| match &letter.event {
            Event::UserMessage { source, text } if source == wanted && taken.is_none() => {
                taken = Some(text.clone());
                false
            }
            _ => true,
        });
        taken
    }

    /// Takes everything, oldest first.
    pub fn claim(&self) -> Vec<Event> {
        lock(&self.0).drain(..).map(|letter| letter.event).collect()
    }
}
