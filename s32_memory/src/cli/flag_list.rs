//! The flags that belong to no feature.

use crate::flags::{Flag, TASK};
use crate::settings::json_file::Kind;
use crate::settings::keys::Key;

pub const FLAGS: &[Flag] = &[
    Flag::new("--demo", "run this chapter's demo, offline").not_with(&[TASK]),
    Flag::new("--debug", "show each request, reply and event on standard error"),
    Flag::new("--help", "show this text"),
    Flag::new("--version", "print the version, and exit"),
    Flag::new("--cwd DIR", "the workspace (default: the current folder)"),
    Flag::new("--max-steps N", "the most model calls in one turn (default: 50)"),
    Flag::new("--transcript FILE", "write a new log here (default: in ~/.config/harness/sessions)")
        .not_with(&["--demo"]),
    Flag::new("--resume FILE", "go on from this log").not_with(&["--demo", "--transcript"]),
    Flag::new("--continue", "go on from the workspace's latest log").not_with(&[
        "--demo",
        "--transcript",
        "--resume",
    ]),
    Flag::new("--replay FILE", "show a log, and exit").not_with(&[
        TASK,
        "--demo",
        "--transcript",
        "--resume",
        "--continue",
    ]),
    Flag::new("--request N", "with --replay: print the body of the Nth request instead")
        .needing("--replay"),
    Flag::new("--interactive", "after the task, stay for a conversation").needing(TASK),
    Flag::new("--profile NAME", "the plugins to load: full (default), minimal or readonly"),
    Flag::new("--fork FILE", "go on from a copy of this log, which stays as it is").not_with(&[
        "--demo",
        "--resume",
        "--continue",
        "--replay",
    ]),
    Flag::new("--at SEQ", "with --fork: copy only up to this step's end").needing("--fork"),
    Flag::new("--read-dir DIR", "let tools read this folder too").repeatable(),
    Flag::new("--trust", "accept this folder, its settings and .env as they now stand")
        .not_with(&["--demo", "--replay"]),
    Flag::new("--show-settings", "print each setting and where it came from, and exit")
        .not_with(&[TASK, "--demo", "--replay", "--show-prompt", "--context-report"]),
    Flag::new(
        "--sessions",
        "list the workspace's sessions; an id from the list can\n\
         stand for the FILE of --resume, --replay and --fork",
    )
    .not_with(&[
        TASK,
        "--demo",
        "--transcript",
        "--resume",
        "--continue",
        "--replay",
        "--show-prompt",
        "--context-report",
        "--fork",
        "--show-settings",
    ]),
];

pub const KEYS: &[Key] = &[
    Key::new("debug", Kind::Switch),
    Key::new("env", Kind::Object).only_the_users(),
    Key::new("max-steps", Kind::Number).restricting_if(|_| true),
    Key::new("profile", Kind::Text).restricting_if(|name| name != "full"),
    Key::new("read-dir", Kind::List),
];
