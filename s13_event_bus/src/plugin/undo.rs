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
