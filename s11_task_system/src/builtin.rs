//! The tools that come with the harness.

pub mod bash;
pub mod files;
pub mod search;
pub mod tasks;
