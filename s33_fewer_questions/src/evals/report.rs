//! Reports an eval's trials as a table or as JSON, and in the exit status.

use std::collections::BTreeMap;

use serde_json::json;

use crate::cli::Options;
use crate::evals::score::Score;
use crate::evals::trial::{Outcome, Trial};
use crate::os::error::{Error, Status};
use crate::os::ui;

pub fn progress(options: &Options, trial: &Trial) {
    let outcome = match trial.outcome {
        Outcome::Passed => "passed",
        Outcome::Failed => "failed",
        Outcome::Void => "void",
    };
    if options.flags.has("--json") {
        let Trial { task, detail, effort, log, .. } = trial;
        let data = json!({ "task": task, "outcome": outcome, "detail": detail, "effort": effort, "log": log.to_string_lossy() });
        ui::data(&json!({ "type": "trial", "data": data }).to_string());
    } else if !options.flags.is_on("--quiet") {
        ui::note(&format!("{}: {outcome} ({})", trial.task, trial.detail));
    }
}

pub fn status(trials: &[Trial]) -> Status {
    let score = Score::of(trials);
    if score.void > 0 {
        Status::Failed
    } else if score.failed > 0 {
        Status::StoppedShort
    } else {
        Status::Done
    }
}

pub fn print(options: &Options, trials: &[Trial], outcome: &Result<Status, Error>) {
    if options.flags.has("--json") {
        let (status, error) = match outcome {
            Ok(status) => (*status, None),
            Err(error) => (error.status(), Some(error.to_string())),
        };
        let result = json!({ "outcome": status, "error": error, "tasks": by_task(trials), "all": Score::of(trials) });
        ui::data(&json!({ "type": "result", "data": result }).to_string());
    } else if let Some(logs) = trials.first().and_then(|trial| trial.log.parent()) {
        print_table(trials);
        ui::note(&format!("logs: {}", logs.display()));
    }
}

pub fn print_table(trials: &[Trial]) {
    let mut rows =
        vec![["task", "passed", "likely rate", "steps", "tokens", "cost ($)"].map(String::from)];
    for (task, score) in by_task(trials) {
        rows.push(cells(task, &score));
    }
    let total = Score::of(trials);
    if rows.len() > 2 {
        rows.push(cells("(all)", &total));
    }
    let width = rows.iter().map(|row| row[0].chars().count()).max().unwrap_or_default();
    for [task, passed, rate, steps, tokens, cost] in rows {
        ui::line(&format!(
            "{task:width$}  {passed:>7}  {rate:>11}  {steps:>11}  {tokens:>15}  {cost:>15}"
        ));
    }
    if total.void > 0 {
        ui::line(&format!("Trials not counted, because the server failed: {}", total.void));
    }
    let denied: usize = trials.iter().map(|trial| trial.effort.denied).sum();
    if denied > 0 {
        ui::line(&format!(
            "Calls denied: {denied}. Nobody is asked during a trial; see --allow and --sandbox."
        ));
    }
}

fn by_task(trials: &[Trial]) -> BTreeMap<&str, Score> {
    let mut groups: BTreeMap<&str, Vec<Trial>> = BTreeMap::new();
    for trial in trials {
        groups.entry(&trial.task).or_default().push(trial.clone());
    }
    groups.into_iter().map(|(task, trials)| (task, Score::of(&trials))).collect()
}

fn cells(name: &str, score: &Score) -> [String; 6] {
    let percent = |(low, high): (f64, f64)| format!("{:.0}-{:.0}%", low * 100.0, high * 100.0);
    [
        name.into(),
        format!("{}/{}", score.passed, score.passed + score.failed),
        score.likely_rate.map_or("-".into(), percent),
        score.steps.describe(1),
        score.tokens.describe(0),
        score.cost.describe(4),
    ]
}
