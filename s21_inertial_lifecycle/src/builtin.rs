//! The tools that come with the harness.

pub mod background;
pub mod bash;
pub mod budget;
pub mod files;
pub mod loader;
pub mod search;
pub mod status;
pub mod stuck;
pub mod tasks;
pub mod worlds;
