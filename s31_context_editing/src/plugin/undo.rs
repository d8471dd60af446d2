//! How to take a change back.

use crate::os::sync;

/// Dropping it runs the inverse of the change. A value is dropped once, so the inverse
/// runs once, whether its owner is unloaded, returns an error or panics.
#[must_use = "dropping it undoes the change at once"]
pub struct Undo(Option<Box<dyn FnOnce() + Send>>);

impl Undo {
    pub fn new(inverse: impl FnOnce() + Send + 'static) -> Undo {
        Undo(Some(Box::new(inverse)))
    }
}

impl Drop for Undo {
    fn drop(&mut self) {
        if let Some(inverse) = self.0.take() {
            // One inverse that fails must not keep the others from running.
            sync::contain("an effect may not be fully undone", inverse);
        }
    }
}

/// The changes that one plugin has made, oldest first, each with a label for `/plugins`.
#[derive(Default)]
pub struct UndoStack(Vec<(String, Undo)>);

impl UndoStack {
    pub fn push(&mut self, label: &str, undo: Undo) {
        self.0.push((label.into(), undo));
    }

    pub fn describe(&self) -> String {
        let labels: Vec<&str> = self.0.iter().map(|(label, _)| label.as_str()).collect();
        labels.join(", ")
    }
}

impl Drop for UndoStack {
    /// Last first, since a later change may rely on an earlier one. A `Vec` would drop oldest first.
    fn drop(&mut self) {
        while let Some((_, undo)) = self.0.pop() {
            drop(undo);
        }
    }
}
