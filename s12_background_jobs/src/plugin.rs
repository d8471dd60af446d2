//! How the parts of a harness are put together.

pub mod order;
