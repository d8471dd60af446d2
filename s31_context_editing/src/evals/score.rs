//! What the trials add up to. No figure goes without its spread, or luck would pass for progress.

use serde::Serialize;

use crate::evals::statistics::{self, Sample};
use crate::evals::trial::{Outcome, Trial};
use crate::session::event::Event;
use crate::session::usage;

/// What one trial took, read from its log.
#[derive(Clone, Serialize)]
pub struct Effort {
    pub steps: usize,
    pub denied: usize,
    pub tokens: Option<u64>,
    pub cost: Option<f64>,
}

impl Effort {
    pub fn of(events: &[Event]) -> Effort {
        let used = usage::total(events);
        let tokens = used.tokens.map(|counts| counts.input.saturating_add(counts.output));
        let mut effort = Effort { steps: 0, denied: 0, tokens, cost: used.dollars };
        for event in events {
            match event {
                Event::StepStart {} => effort.steps += 1,
                Event::PermissionDecision { decision, .. } if !decision.allowed => {
                    effort.denied += 1
                }
                _ => {}
            }
        }
        effort
    }
}

#[derive(Default, Serialize)]
pub struct Score {
    pub passed: usize,
    pub failed: usize,
    pub void: usize,
    /// The lowest and the highest pass rate that fit these trials.
    pub likely_rate: Option<(f64, f64)>,
    pub steps: Sample,
    pub tokens: Sample,
    pub cost: Sample,
}

impl Score {
    pub fn of(trials: &[Trial]) -> Score {
        let mut score = Score::default();
        for Trial { outcome, effort, .. } in trials {
            match outcome {
                Outcome::Passed => score.passed += 1,
                Outcome::Failed => score.failed += 1,
                Outcome::Void => {
                    score.void += 1;
                    continue;
                }
            }
            score.steps.add(Some(effort.steps as f64));
            score.tokens.add(effort.tokens.map(|tokens| tokens as f64));
            score.cost.add(effort.cost);
        }
        score.likely_rate = statistics::likely_rates(score.passed, score.passed + score.failed);
        score
    }
}
