//! A value that one thread changes and another waits on.

use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

/// Only a test that has hung waits this long, even on a busy machine.
pub const DEADLINE: Duration = Duration::from_secs(90);

#[derive(Default)]
pub struct Watched<T> {
    value: Mutex<T>,
    changed: Condvar,
}

impl<T> Watched<T> {
    pub fn get(&self) -> MutexGuard<'_, T> {
        self.value.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn update<R>(&self, change: impl FnOnce(&mut T) -> R) -> R {
        let result = change(&mut self.get());
        self.changed.notify_all();
        result
    }

    /// False if the deadline came first.
    pub fn wait_until(&self, ready: impl Fn(&T) -> bool) -> bool {
        let waited = self.changed.wait_timeout_while(self.get(), DEADLINE, |value| !ready(value));
        !waited.unwrap_or_else(PoisonError::into_inner).1.timed_out()
    }
}
