//! The flags that the program has.

use crate::flags::{Flag, TASK};

pub const FLAGS: &[Flag] = &[
    Flag::new("--demo", "run this chapter's demo, offline").not_with(&[TASK]),
    Flag::new("--debug", "show each request and reply on standard error"),
    Flag::new("--help", "show this text"),
];
