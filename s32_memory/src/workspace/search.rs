//! Lists and searches files, by asking git, which knows what is ignored.

pub mod context;
pub mod grep;
pub mod listing;
pub mod pattern;
pub mod unsearchable;
