//! The flags that the program has.

use crate::flags::{Flag, TASK};

pub const FLAGS: &[Flag] = &[
    Flag::new("--demo", "run this chapter's demo, offline").not_with(&[TASK]),
    Flag::new("--debug", "show each request and reply on standard error"),
    Flag::new("--help", "show this text"),
    Flag::new("--cwd DIR", "the workspace (default: the current folder)"),
    Flag::new("--max-steps N", "the most model calls in one turn (default: 50)"),
    Flag::new("--yolo", "never ask before a tool runs"),
];
