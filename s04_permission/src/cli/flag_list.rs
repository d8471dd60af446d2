//! The flags that the program has.

use crate::flags::{Flag, TASK};

pub const FLAGS: &[Flag] = &[
    Flag::new("--demo", "run this chapter's demo, offline").not_with(&[TASK]),
    Flag::new("--debug", "show each request and reply on standard error"),
    Flag::new("--help", "show this text"),
    Flag::new("--cwd DIR", "the workspace (default: the current folder)"),
    Flag::new("--max-steps N", "the most model calls in one turn (default: 50)"),
    Flag::new("--yolo", "never ask before a tool runs"),
    Flag::new("--plan", "look, but change nothing and run nothing").not_with(&["--yolo"]),
    Flag::new(
        "--allow RULE",
        "do not ask before this TOOL, or before a command that starts\n\
         as in 'bash:PREFIX'; with env:NAME, let commands see that secret",
    )
    .repeatable(),
];
