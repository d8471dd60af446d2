//! The tools that come with the harness.

pub mod bash;
