//! How parts that know nothing of each other are joined.

pub mod order;
