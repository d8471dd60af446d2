//! What all tools have in common.

pub mod output;
