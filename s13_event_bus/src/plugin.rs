//! How the parts of a harness are put together.

pub mod list;
pub mod order;
pub mod undo;
