//! The tools that every coding agent needs.

pub mod bash;
pub mod files;
pub mod search;
