//! Prepares an eval or a replay, and refuses flags that would make it mean nothing.

use std::path::Path;

use crate::cli::{Action, Options};
use crate::conversation::input;
use crate::features::replies::Recording;
use crate::flags::{Flag, Flags, TASK};
use crate::os::error::Error;
use crate::os::ui;
use crate::session::event::Event;
use crate::session::ids;
use crate::session::log::Log;
use crate::session::records::Source;

const MAX_TRIALS: u32 = 100;

pub const FLAGS: &[Flag] = &[
    Flag::new("--eval DIR", "try each task folder in DIR, and report how it went").not_with(&[
        TASK,
        "--demo",
        "--transcript",
        "--resume",
        "--continue",
        "--replay",
        "--show-prompt",
        "--context-report",
        "--check",
        "--max-rounds",
        "--fork",
        "--show-settings",
        "--sessions",
    ]),
    Flag::new("--trials N", "with --eval: how often to try each (default: 1)")
        .needing("--eval")
        .not_with(&["--replies"]),
];

pub fn settle(options: &mut Options, flags: &Flags) -> Result<(), Error> {
    check(flags, options)?;
    if let Some(log) = flags.value("--replies") {
        let log = ids::find(&options.store(), Path::new(&log))?;
        options.replies = Some(Recording::read(&log)?);
        if !options.config.is_one_shot && !flags.has("--eval") && !input::is_piped() {
            recall_input(options, &log)?;
        }
    }
    if let Action::Eval(folder) = &mut options.action {
        options.style.is_data_only = flags.has("--json");
        options.config.is_one_shot = true;
        // Make the paths absolute, since a trial works in another folder.
        for path in [folder, &mut options.cwd] {
            *path = path
                .canonicalize()
                .map_err(|error| Error::Usage(format!("{}: {error}", path.display())))?;
        }
    }
    Ok(())
}

/// A session of one message needs no task. For a longer one, the person is told what to type.
fn recall_input(options: &mut Options, log: &Path) -> Result<(), Error> {
    let mut messages = Vec::new();
    for event in Log::read(log)?.events {
        if let Event::UserMessage { source: Source::User, text } = event {
            messages.push(text);
        }
    }
    if messages.len() == 1 {
        options.task = messages.pop();
        options.config.is_one_shot = true;
    }
    for message in messages {
        ui::note(&format!("to be typed again: {message}"));
    }
    Ok(())
}

fn check(flags: &Flags, options: &Options) -> Result<(), Error> {
    if options.trials > MAX_TRIALS {
        return Err(Error::Usage(format!("--trials takes at most {MAX_TRIALS}")));
    }
    // Not from the flags, since a settings file can ask for these too.
    let can_run = !options.config.is_plan && !flags.is_on("--dry-run");
    if flags.has("--eval") && !can_run {
        return Err(Error::Usage(
            "--eval runs checks, and --plan and --dry-run allow no command".into(),
        ));
    }
    Ok(())
}
