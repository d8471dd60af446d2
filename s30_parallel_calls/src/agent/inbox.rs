//! Events that wait for the next step, so that none lands between a call and its result.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};

use crate::os::sync::lock;
use crate::session::event::Event;
use crate::session::records::Source;

/// Clones share one queue, and any thread may add to it.
#[derive(Clone, Default)]
pub struct Inbox {
    letters: Arc<Mutex<Vec<Letter>>>,
    pause: Arc<AtomicBool>,
}

struct Letter {
    event: Event,
    wants_answer: bool,
}

impl Inbox {
    /// Leaves a message that wants an answer: it keeps a turn going, or starts one.
    pub fn say(&self, source: Source, text: &str) {
        let event = Event::message(source, text);
        lock(&self.letters).push(Letter { event, wants_answer: true });
    }

    /// Leaves an event for the next step, without causing one.
    pub fn note(&self, event: Event) {
        lock(&self.letters).push(Letter { event, wants_answer: false });
    }

    pub fn wants_answer(&self) -> bool {
        lock(&self.letters).iter().any(|letter| letter.wants_answer)
    }

    pub fn has_from(&self, wanted: &Source) -> bool {
        for letter in lock(&self.letters).iter() {
            if let Event::UserMessage { source, .. } = &letter.event
                && source == wanted
            {
                return true;
            }
        }
        false
    }

    /// Takes everything, oldest first.
    pub fn claim(&self) -> Vec<Event> {
        lock(&self.letters).drain(..).map(|letter| letter.event).collect()
    }

    /// Takes the oldest message from one source, and leaves the rest.
    pub fn take_from(&self, wanted: &Source) -> Option<String> {
        let mut letters = lock(&self.letters);
        for position in 0..letters.len() {
            if let Event::UserMessage { source, text } = &letters[position].event
                && source == wanted
            {
                let text = text.clone();
                letters.remove(position);
                return Some(text);
            }
        }
        None
    }

    /// Asks whatever runs turn after turn to stop after this one.
    pub fn request_pause(&self) {
        self.pause.store(true, Ordering::SeqCst);
    }

    /// Whether a pause was asked for since the last call.
    pub fn take_pause(&self) -> bool {
        self.pause.swap(false, Ordering::SeqCst)
    }
}
