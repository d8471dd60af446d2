//! `--eval`: tries each task several times, since one run of a model says little about the next.

pub mod file_tree;
pub mod options;
pub mod report;
pub mod score;
pub mod statistics;
pub mod task;
pub mod trial;

use std::path::Path;

use crate::agent::client::Client;
use crate::cli::Options;
use crate::evals::trial::{Outcome, Trial};
use crate::os::error::{Error, Status};
use crate::os::{git, signals, ui};
use crate::session::{journal, store};
use crate::start;

/// After this many void trials in a row, the server is taken to be down.
const MAX_VOID_IN_A_ROW: usize = 3;

/// What has been measured is reported, however the run ends.
pub fn run(folder: &Path, mut options: Options) -> Result<Status, Error> {
    let mut trials = Vec::new();
    let mut outcome = start::client(&options).and_then(|client| {
        signals::cancel_on_ctrl_c(&options.cancel)?;
        measure(&mut options, folder, &client, &mut trials)
    });
    if let Some(recording) = &options.replies {
        outcome = recording.verdict(outcome);
    }
    report::print(&options, &trials, &outcome);
    outcome
}

/// A task cannot add to the person's options, since its workspace's settings are never read.
pub fn measure(
    options: &mut Options,
    folder: &Path,
    client: &Client,
    trials: &mut Vec<Trial>,
) -> Result<Status, Error> {
    let tasks = task::read_all(folder)?;
    let all_logs = options.cwd.join(".harness/evals");
    git::make_ignored_folder(&options.cwd.join(".harness"))
        .map_err(|error| journal::unwritable(&all_logs, error))?;
    let logs = store::fresh_path(&all_logs).with_extension("");
    // Hide the checks, and the logs of other trials, since either gives the answer away.
    options.private = tasks.iter().map(|task| task.folder.clone()).collect();
    options.private.extend(tasks.iter().map(|task| task.folder.join("check.sh")));
    options.private.push(all_logs);

    // Round the tasks, so that a run which is cut short has tried them about equally.
    for number in 1..=options.trials {
        for task in &tasks {
            let log = logs.join(format!("{}-{number}.jsonl", task.name));
            let trial = trial::run(options, task, client, &log)?;
            if options.cancel.is_cancelled() || ui::is_closed() {
                return Ok(Status::Cancelled);
            }
            report::progress(options, &trial);
            trials.push(trial);
            let void = trials.iter().rev().take_while(|trial| trial.outcome == Outcome::Void);
            if void.count() == MAX_VOID_IN_A_ROW {
                return Err(Error::Fatal("the server keeps failing; try again later".into()));
            }
        }
    }
    Ok(report::status(trials))
}
