//! Model access.
