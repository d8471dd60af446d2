//! Everything that the agent can do, in the order of the chapters.

/// s02: Runs a command.
pub mod bash;
