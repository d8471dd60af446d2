//! How parts that know nothing of each other are joined.

pub mod list;
pub mod order;
pub mod service;
pub mod undo;
