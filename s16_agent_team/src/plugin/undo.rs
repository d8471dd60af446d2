//! How to take a change back.

pub struct Undo(Box<dyn FnOnce() + Send>);

impl Undo {
    pub fn new(inverse: impl FnOnce() + Send + 'static) -> Undo {
        Undo(Box::new(inverse))
    }

    pub fn run(self) {
        (self.0)();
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

    /// Last first, since a later change may rely on an earlier one.
    pub fn run(mut self) {
        while let Some((_, undo)) = self.0.pop() {
            undo.run();
        }
    }
}
