//! `--eval`: tries each task several times, since one run of a model says little about the next.

pub mod difference;
pub mod recording;
pub mod report;
pub mod tape;
pub mod task;
pub mod trial;

use std::path::{Path, PathBuf};

use crate::cli::Options;
use crate::evals::recording::Recording;
use crate::evals::task::EvalTask;
use crate::evals::trial::{Outcome, Trial};
use crate::plumbing::client::Client;
use crate::plumbing::error::{Error, Status};
use crate::plumbing::{journal, signals, ui};
use crate::session::store;
use crate::start;

/// After this many in a row, the server is taken to be down.
const MAX_VOID_TRIALS: usize = 3;

pub struct Eval {
    /// The person's own. A task cannot add to them, since its folder's settings are never read.
    options: Options,
    tasks: Vec<EvalTask>,
    logs: PathBuf,
    pub trials: Vec<Trial>,
}

impl Eval {
    pub fn new(mut options: Options, folder: &Path) -> Result<Eval, Error> {
        let tasks = task::read_all(folder)?;
        let store = store::make_folder(&options.cwd, "evals");
        let store =
            store.map_err(|error| journal::unwritable(&options.cwd.join(".harness"), error))?;
        let logs = journal::fresh_path(&store).with_extension("");
        // The log of a trial that passed would give the answer away, just as a check would.
        options.private = tasks.iter().map(|task| task.folder.clone()).collect();
        options.private.push(store);
        options.config.is_one_shot = true;
        Ok(Eval { options, tasks, logs, trials: Vec::new() })
    }

    /// Goes round the tasks, so that a run which is cut short has tried them about equally.
    pub fn measure(&mut self, client: &Client) -> Result<(), Error> {
        for number in 1..=self.options.trials {
            for task in &self.tasks {
                let copy = task.fresh_copy()?;
                let log = self.logs.join(format!("{}-{number}.jsonl", task.name));
                let Some(trial) = trial::run(&mut self.options, task, copy.folder(), &log, client)?
                else {
                    return Ok(());
                };
                report::progress(&trial, self.options.is_json);
                self.trials.push(trial);
                let void =
                    self.trials.iter().rev().take_while(|trial| trial.outcome == Outcome::Void);
                if void.count() == MAX_VOID_TRIALS {
                    return Err(Error::Fatal(format!(
                        "the server failed {MAX_VOID_TRIALS} trials in a row; try again when it is well"
                    )));
                }
            }
        }
        Ok(())
    }

    /// Runs one trial again, with its log for a model.
    pub fn replay(&mut self, recorded: &Path) -> Result<(), Error> {
        let [task] = self.tasks.as_slice() else {
            return Err(Error::Usage(
                "a log holds one task, so with --replies give --eval that task's folder".into(),
            ));
        };
        let copy = task.fresh_copy()?;
        let recording = Recording::read(recorded, copy.folder())?;
        let log = self.logs.join(format!("{}-1.jsonl", task.name));
        let Some(trial) =
            trial::run(&mut self.options, task, copy.folder(), &log, &recording.client())?
        else {
            return Ok(());
        };
        report::progress(&trial, self.options.is_json);
        self.trials.push(trial);
        recording.verdict()
    }

    fn status(&self) -> Status {
        let has = |outcome| self.trials.iter().any(|trial| trial.outcome == outcome);
        if self.options.cancel.is_cancelled() {
            Status::Cancelled
        } else if has(Outcome::Void) {
            Status::Failed
        } else if has(Outcome::Failed) {
            Status::StoppedShort
        } else {
            Status::Done
        }
    }

    /// What has been measured is reported, however the run ends.
    pub fn run(mut self) -> Result<Status, Error> {
        signals::cancel_on_ctrl_c(&self.options.cancel)?;
        let ended = match self.options.replies.clone() {
            Some(recorded) => self.replay(&recorded),
            None => start::client(&self.options).and_then(|client| self.measure(&client)),
        };
        let outcome = ended.map(|()| self.status());
        if self.options.is_json {
            report::print_json(&self.trials, &outcome);
        } else if !self.trials.is_empty() {
            report::print_table(&self.trials);
            ui::note(&format!("logs: {}", self.logs.display()));
        }
        outcome
    }
}
