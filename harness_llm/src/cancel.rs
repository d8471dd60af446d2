//! A flag that asks work to stop, and waits that notice it.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::{Duration, Instant};

/// Clones share one flag. A child also obeys the flags of its ancestors.
#[derive(Clone, Debug, Default)]
pub struct Cancel {
    flag: Arc<AtomicBool>,
    parent: Option<Box<Cancel>>,
}

impl Cancel {
    /// The longest that a wait goes without looking at the flag.
    pub const TICK: Duration = Duration::from_millis(20);

    /// A token that stops with this one, and can also be stopped alone.
    pub fn child(&self) -> Cancel {
        Cancel { flag: Arc::default(), parent: Some(Box::new(self.clone())) }
    }

    pub fn cancel(&self) {
        self.flag.store(true, Ordering::SeqCst);
    }

    /// Lowers this token's own flag, for the next piece of work.
    pub fn reset(&self) {
        self.flag.store(false, Ordering::SeqCst);
    }

    pub fn is_cancelled(&self) -> bool {
        self.flag.load(Ordering::SeqCst) || self.parent.as_deref().is_some_and(Cancel::is_cancelled)
    }

    /// The flag itself, for a signal handler to raise.
    pub fn flag(&self) -> Arc<AtomicBool> {
        Arc::clone(&self.flag)
    }

    /// Returns a value the moment it arrives. Gives `None` when cancelled, past
    /// the deadline, or left without a sender.
    pub fn recv<T>(&self, receiver: &Receiver<T>, deadline: Option<Instant>) -> Option<T> {
        while !self.is_cancelled() {
            let left = match deadline {
                Some(deadline) => deadline.checked_duration_since(Instant::now())?,
                None => Self::TICK,
            };
            match receiver.recv_timeout(left.min(Self::TICK)) {
                Ok(value) => return Some(value),
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => break,
            }
        }
        None
    }

    /// Sleeps for `duration`, or until cancelled.
    pub fn sleep(&self, duration: Duration) {
        let (_sender, silent) = mpsc::channel::<()>();
        self.recv(&silent, Instant::now().checked_add(duration));
    }
}
