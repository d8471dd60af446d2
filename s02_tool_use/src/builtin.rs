//! The tools that every coding agent needs.

pub mod bash;
