//! Refuses flags that would make an eval or a replay mean nothing.

use crate::builtin::worlds::World;
use crate::cli::Options;
use crate::cli::flags::{Flags, TASK};
use crate::plumbing::error::Error;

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

pub fn check(flags: &Flags, options: &Options) -> Result<(), Error> {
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
