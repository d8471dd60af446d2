//! Neighbouring calls that only look form a *batch*, and run at the same time. All else happens in
//! the model's order, so neither the log nor a request can tell which call finished first.

pub mod batch;
pub mod work;

use std::sync::Arc;
use std::thread;

use harness_llm::{Stop, ToolCall};

use crate::agent::Agent;
use crate::agent::executor::Scheduler;
use crate::features::parallel::work::{Finished, Work};
use crate::flags::Flag;
use crate::os::error::Error;
use crate::plugin::Plugin;
use crate::plugin::feature::{Feature, Start};
use crate::plugin::scope::Scope;
use crate::settings::json_file::Kind;
use crate::settings::keys::Key;

pub const FEATURE: Feature = Feature::new().with_plugins(plugins).with_flags(FLAGS).with_keys(KEYS);

const FLAGS: &[Flag] =
    &[Flag::new("--max-parallel N", "the most calls that run at once (default: 8)")];
const KEYS: &[Key] = &[Key::new("max-parallel", Kind::Number)];

fn plugins(start: &Start) -> Result<Vec<Plugin>, Error> {
    let most = start.flags.number("--max-parallel")?.unwrap_or(8) as usize;
    if most > MAX_THREADS {
        return Err(start.flags.fault("--max-parallel", &format!("can be at most {MAX_THREADS}")));
    }
    Ok(vec![Plugin::with("parallel", most, install).providing("scheduler")])
}

const MAX_THREADS: usize = 32;

struct Parallel {
    most: usize,
}

fn install(scope: &mut Scope, most: usize) -> Result<(), String> {
    scope.provide::<dyn Scheduler>(Arc::new(Parallel { most }))
}

impl Scheduler for Parallel {
    fn run(&self, agent: &mut Agent, calls: &[ToolCall], stop: Stop) -> Result<(), Error> {
        let mut waiting = calls;
        while !waiting.is_empty() {
            let (batch, rest) = waiting.split_at(batch::length(agent, waiting, self.most));
            match batch {
                [call] => agent.run_alone(call, stop)?,
                _ => run_together(agent, batch, stop)?,
            }
            waiting = rest;
        }
        Ok(())
    }
}

/// Decides in order, works at once, and answers in order. Only the middle part leaves this thread.
fn run_together(agent: &mut Agent, calls: &[ToolCall], stop: Stop) -> Result<(), Error> {
    let mut admitted = Vec::new();
    let mut works = Vec::new();
    for call in calls {
        let admission = agent.admit(call, stop)?;
        works.push(Work::prepare(agent, &admission));
        admitted.push((&call.id, admission));
    }

    let finished = at_once(works);

    for ((call_id, admission), finished) in admitted.into_iter().zip(finished) {
        let done = finished.hand_over(agent)?;
        agent.answer(call_id, admission, |_, _| done)?;
    }
    Ok(())
}

/// Gives the outcomes in the order of `works`, once all have ended.
fn at_once(works: Vec<Work>) -> Vec<Finished> {
    thread::scope(|scope| {
        let mut threads = Vec::new();
        for work in works {
            threads.push(scope.spawn(|| work.run()));
        }
        let outcomes = threads.into_iter().map(|thread| thread.join());
        outcomes.map(|outcome| outcome.expect("`Work::run` catches a panic")).collect()
    })
}
