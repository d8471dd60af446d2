//! Events that wait for the next step, so that none lands between a call and its result.

use std::mem;
use std::sync::{Arc, Mutex};

use crate::event::Event;
use crate::sync::lock;

/// Clones share one queue, and any thread may add to it.
#[derive(Clone, Default)]
pub struct Inbox(Arc<Mutex<Vec<Event>>>);

impl Inbox {
    /// Leaves a message that wants an answer: it keeps a turn going, or starts one.
    pub fn say(&self, source: &str, text: &str) {
        lock(&self.0).push(Event::message(source, text));
    }

    pub fn wants_answer(&self) -> bool {
        !lock(&self.0).is_empty()
    }

    /// Takes everything, oldest first.
    pub fn claim(&self) -> Vec<Event> {
        mem::take(&mut lock(&self.0))
    }
}
