//! The terms that an agent works under.

#[derive(Clone, Copy)]
pub struct Config {
    /// The most model calls in one turn.
    pub max_steps: u32,
    /// Whether calls run without a question.
    pub is_yolo: bool,
}
