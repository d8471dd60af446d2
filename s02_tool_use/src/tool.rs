//! What tools have in common.

pub mod output;
