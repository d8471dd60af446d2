//! A panic in one part of the program does not spread to the others.

use std::sync::{Mutex, MutexGuard, PoisonError};

/// Locks even if another thread panicked with the lock: one failure should not spread.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
