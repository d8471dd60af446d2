//! An effect: a change that has been made, held together with its inverse.

use crate::{sync, ui};

/// Dropping it runs the inverse. A value is dropped once, so the inverse runs
/// once, whether its owner is unloaded, returns an error or panics.
#[must_use = "dropping an effect undoes it at once"]
pub struct Effect(Option<Box<dyn FnOnce() + Send>>);

impl Effect {
    pub fn new(inverse: impl FnOnce() + Send + 'static) -> Effect {
        Effect(Some(Box::new(inverse)))
    }
}

impl Drop for Effect {
    fn drop(&mut self) {
        // One inverse that fails must not keep the others from running.
        if let Some(Err(why)) = self.0.take().map(sync::catch) {
            ui::warn(&format!("an effect may not be fully undone: {why}"));
        }
    }
}
