//! Prepares an eval or a replay, and refuses flags that would make it mean nothing.

use std::path::Path;

use crate::builtin::worlds::World;
use crate::cli::flags::{Flags, TASK};
use crate::cli::{Action, Options, session_ids};
use crate::evals::recording::Recording;
use crate::plumbing::error::Error;
use crate::plumbing::{input, ui};
use crate::session::event::Event;
use crate::session::log::Log;
use crate::session::records::Source;

const MAX_TRIALS: u32 = 100;
/// Each of these does something other than start a new session.
const OTHER_RUNS: [&str; 9] = [
    "--resume",
    "--continue",
    "--fork",
    "--demo",
    "--replay",
    "--sessions",
    "--show-prompt",
    "--context-report",
    "--show-settings",
];

pub fn settle(options: &mut Options, flags: &Flags, replies: Option<String>) -> Result<(), Error> {
    check(flags, options)?;
    if let Some(log) = replies {
        let log = session_ids::find(&options.store(), Path::new(&log));
        options.replies = Some(Recording::read(&log)?);
        if !options.config.is_one_shot && !flags.has("--eval") && !input::is_piped() {
            recall_input(options, &log)?;
        }
        // A replay spends nothing.
        options.max_cost = None;
    }
    if let Action::Eval(folder) = &mut options.action {
        options.style.is_data_only = options.is_json;
        options.config.is_one_shot = true;
        // A trial works in another folder, where a relative path would mean something else.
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
    for flag in OTHER_RUNS {
        flags.at_most_one(&["--eval", flag])?;
        flags.at_most_one(&["--replies", flag])?;
    }
    for flag in [TASK, "--goal", "--check", "--max-rounds", "--transcript"] {
        flags.at_most_one(&["--eval", flag])?;
    }
    flags.at_most_one(&["--replies", "--model"])?;
    flags.at_most_one(&["--replies", "--trials"])?;
    flags.needs("--trials", "--eval")?;
    if options.trials > MAX_TRIALS {
        return Err(Error::Usage(format!("--trials takes at most {MAX_TRIALS}")));
    }
    // Not from the flags, since a settings file can ask for these too.
    let can_run = !options.config.is_plan && !matches!(options.world, World::DryRun);
    if flags.has("--eval") && !can_run {
        return Err(Error::Usage(
            "--eval runs checks, and --plan and --dry-run allow no command".into(),
        ));
    }
    Ok(())
}
