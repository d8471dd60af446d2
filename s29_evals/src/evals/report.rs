//! What the trials add up to. No figure goes without its spread, or luck would pass for progress.

use std::collections::BTreeMap;

use serde::Serialize;
use serde_json::json;

use crate::evals::trial::{Outcome, Trial};
use crate::plumbing::error::{Error, Status};
use crate::plumbing::statistics::{self, Spread};
use crate::plumbing::ui;

#[derive(Serialize)]
pub struct Score {
    pub passed: usize,
    /// The trials that count. All the figures are theirs.
    pub counted: usize,
    pub void: usize,
    /// The lowest and highest pass rate that fit these trials.
    pub pass_rate: Option<(f64, f64)>,
    pub steps: Option<Spread>,
    pub tokens: Option<Spread>,
    pub cost: Option<Spread>,
}

impl Score {
    pub fn of(trials: &[Trial]) -> Score {
        let mut passed = 0;
        let (mut steps, mut tokens, mut costs) = (Vec::new(), Vec::new(), Vec::new());
        for trial in trials.iter().filter(|trial| trial.outcome != Outcome::Void) {
            passed += usize::from(trial.outcome == Outcome::Passed);
            steps.push(trial.steps as f64);
            tokens.extend(trial.usage.map(|usage| usage.input as f64 + usage.output as f64));
            costs.extend(trial.cost);
        }
        let counted = steps.len();
        Score {
            passed,
            counted,
            void: trials.len() - counted,
            pass_rate: statistics::likely_rates(passed, counted),
            steps: Spread::of(&steps),
            tokens: Spread::of(&tokens),
            cost: Spread::of(&costs),
        }
    }

    fn cells(&self, name: &str) -> [String; 6] {
        let percent = |(low, high): (f64, f64)| format!("{:.0}-{:.0}%", low * 100.0, high * 100.0);
        [
            name.into(),
            format!("{}/{}", self.passed, self.counted),
            self.pass_rate.map_or("-".into(), percent),
            statistics::describe(self.steps, 1),
            statistics::describe(self.tokens, 0),
            statistics::describe(self.cost, 4),
        ]
    }
}

fn by_task(trials: &[Trial]) -> BTreeMap<&str, Score> {
    let mut groups: BTreeMap<&str, Vec<Trial>> = BTreeMap::new();
    for trial in trials {
        groups.entry(&trial.task).or_default().push(trial.clone());
    }
    groups.into_iter().map(|(task, trials)| (task, Score::of(&trials))).collect()
}

pub fn progress(trial: &Trial, is_json: bool) {
    if is_json {
        ui::data(&json!({ "type": "trial", "data": trial }).to_string());
    } else if !ui::style().is_demo {
        let outcome = json!(trial.outcome);
        ui::note(&format!(
            "{}: {} ({})",
            trial.task,
            outcome.as_str().unwrap_or_default(),
            trial.detail
        ));
    }
}

pub fn print_table(trials: &[Trial]) {
    let mut rows =
        vec![["task", "passed", "likely rate", "steps", "tokens", "cost ($)"].map(String::from)];
    for (task, score) in by_task(trials) {
        rows.push(score.cells(task));
    }
    let total = Score::of(trials);
    rows.push(total.cells("(all)"));
    let width = rows.iter().map(|row| row[0].chars().count()).max().unwrap_or_default();
    for [task, passed, rate, steps, tokens, cost] in rows {
        ui::line(&format!(
            "{task:width$}  {passed:>7}  {rate:>11}  {steps:>11}  {tokens:>15}  {cost:>15}"
        ));
    }
    if total.void > 0 {
        ui::line(&format!("Trials not counted, because the server failed: {}", total.void));
    }
    let denied: usize = trials.iter().map(|trial| trial.denied).sum();
    if denied > 0 {
        ui::line(&format!(
            "Calls denied: {denied}. Nobody is asked during a trial; see --allow and --sandbox."
        ));
    }
}

pub fn print_json(trials: &[Trial], outcome: &Result<Status, Error>) {
    let (status, error) = match outcome {
        Ok(status) => (*status, None),
        Err(error) => (error.status(), Some(error.to_string())),
    };
    let result = json!({ "outcome": status, "error": error, "tasks": by_task(trials), "all": Score::of(trials) });
    ui::data(&json!({ "type": "result", "data": result }).to_string());
}
