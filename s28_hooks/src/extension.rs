//! Other people's programs, which extend the harness without being compiled into it.

pub mod hooks;
pub mod mcp;
