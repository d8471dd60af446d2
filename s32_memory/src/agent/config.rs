//! The terms that an agent works under.

use crate::session::usage;

#[derive(Clone, Copy)]
pub struct Config {
    /// The most model calls in one turn.
    pub max_steps: u32,
    /// Whether it may only look.
    pub is_plan: bool,
    /// The prompt goes by this, so that leaving or entering the mode does not change it.
    pub starts_in_plan: bool,
    /// The most tokens that the model takes in one request.
    pub context_window: usize,
    /// Whether the process ends when its first turn does.
    pub is_one_shot: bool,
}

impl Config {
    pub fn window_bytes(&self) -> usize {
        self.context_window * usage::BYTES_PER_TOKEN
    }
}
