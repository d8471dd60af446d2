//! Whether this machine can run the tests of `--sandbox`.

use std::io::{self, Write};
use std::process::Command;
use std::sync::LazyLock;
use std::{env, thread};

use crate::Chapter;

/// Asks bubblewrap itself and not a chapter, so that a broken chapter fails and is not skipped.
static WORKS: LazyLock<bool> = LazyLock::new(|| {
    let trial = "--unshare-all --ro-bind / / --dev /dev --proc /proc true";
    let outcome = Command::new("bwrap").args(trial.split(' ')).output();
    outcome.is_ok_and(|outcome| outcome.status.success())
});

/// These chapters, or none if bubblewrap cannot start here. When `CI` is set, that is a failure.
pub fn if_sandbox_works(
    chapters: impl Iterator<Item = &'static Chapter>,
) -> impl Iterator<Item = &'static Chapter> {
    if !*WORKS {
        let why = "bubblewrap (`bwrap`) is missing or cannot start";
        assert!(env::var_os("CI").is_none_or(|value| value.is_empty()), "{why}, and CI is set");
        // Not `eprintln!`, whose output is hidden when a test passes.
        let test = thread::current();
        let _ = writeln!(io::stderr(), "SKIPPED {}: {why}", test.name().unwrap_or("a test"));
    }
    chapters.take(if *WORKS { usize::MAX } else { 0 })
}
