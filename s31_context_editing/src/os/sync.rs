//! A panic in one part of the program does not spread to the others.

use std::panic::{self, AssertUnwindSafe};
use std::sync::{Mutex, MutexGuard, PoisonError};

use crate::os::ui;

/// Locks even if another thread panicked with the lock: one failure should not spread.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Turns a panic in someone else's code into an error.
pub fn catch<T>(work: impl FnOnce() -> T) -> Result<T, String> {
    panic::catch_unwind(AssertUnwindSafe(work)).map_err(|_| "it panicked".into())
}

/// Turns it into a warning, which starts with `failure`.
pub fn contain(failure: &str, work: impl FnOnce()) {
    if let Err(why) = catch(work) {
        ui::warn(&format!("{failure}: {why}"));
    }
}
