//! A fork is a new log that starts as a copy of another's beginning. The parent is only read.

use std::fs;
use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::error::Error;
use crate::event::Event;
use crate::log::Log;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Parent {
    pub log: String,
    /// The last event that was inherited.
    pub seq: usize,
}

/// The lines to inherit, exactly as they are, so that unknown events come along.
pub fn seed(path: &Path, at: Option<u32>) -> Result<(Parent, Vec<u8>), Error> {
    let log = Log::read(path)?;
    log.check_understood()?;
    let seq = point(&log.events, at.map(|seq| seq as usize)).map_err(Error::Usage)?;
    let bytes =
        fs::read(path).map_err(|error| format!("cannot read {}: {error}", path.display()))?;
    let lines = bytes.split_inclusive(|byte| *byte == b'\n').filter(|line| line.contains(&b'{'));
    let log = path.canonicalize().unwrap_or(path.into()).display().to_string();
    Ok((Parent { log, seq }, lines.take(seq).collect::<Vec<_>>().concat()))
}

/// At a step's end every call has its result. Without `at`, a fork takes all but an unfinished step.
fn point(events: &[Event], at: Option<usize>) -> Result<usize, String> {
    let is_end = |seq: &usize| matches!(events[seq - 1], Event::StepEnd {});
    let ends: Vec<usize> = (1..=events.len()).filter(is_end).collect();
    let Some(at) = at else {
        let last_end = ends.last().copied().unwrap_or(1);
        let is_unfinished =
            events[last_end..].iter().any(|event| matches!(event, Event::StepStart {}));
        return Ok(if is_unfinished { last_end } else { events.len() });
    };
    if ends.contains(&at) {
        return Ok(at);
    }
    let nearest = [ends.iter().rfind(|end| **end < at), ends.iter().find(|end| **end > at)];
    match nearest.into_iter().flatten().map(usize::to_string).collect::<Vec<_>>().join(" or ") {
        none if none.is_empty() => Err("no step has ended in that log; leave out --at".into()),
        nearest => Err(format!("event {at} is not a step's end; try --at {nearest}")),
    }
}
