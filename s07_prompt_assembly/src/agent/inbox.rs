//! Events that wait for the next step, so that none lands between a call and its result.

use std::sync::{Arc, Mutex};

use crate::os::sync::lock;
use crate::session::event::Event;
use crate::session::records::Source;

/// Clones share one queue, and any thread may add to it.
#[derive(Clone, Default)]
pub struct Inbox {
    letters: Arc<Mutex<Vec<Event>>>,
}

impl Inbox {
    /// Leaves a message that wants an answer: it keeps a turn going, or starts one.
    pub fn say(&self, source: Source, text: &str) {
        let event = Event::message(source, text);
        lock(&self.letters).push(event);
    }

    pub fn wants_answer(&self) -> bool {
        !lock(&self.letters).is_empty()
    }

    /// Takes everything, oldest first.
    pub fn claim(&self) -> Vec<Event> {
        lock(&self.letters).drain(..).collect()
    }
}
