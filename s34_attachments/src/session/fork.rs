//! A fork is a new log that starts as a copy of another's beginning. The parent is only read.

use std::path::Path;

use crate::os::error::Error;
use crate::session::event::Event;
use crate::session::journal;
use crate::session::log::Log;
use crate::session::records::Parent;

pub struct Fork {
    parent: Parent,
    /// Exactly as they are, so that unknown events come along.
    lines: Vec<u8>,
}

impl Fork {
    pub fn of(path: &Path, at: Option<usize>) -> Result<Fork, Error> {
        let log = Log::read(path)?;
        log.check_understood()?;
        let seq = match at {
            Some(at) => check_point(&log.events, at).map_err(Error::Usage)?,
            None => last_point(&log.events),
        };
        let lines: Vec<&[u8]> = log.contents.lines().into_iter().map(|(_, line)| line).collect();
        let name = path.canonicalize().unwrap_or(path.into()).display().to_string();
        Ok(Fork { parent: Parent { log: name, seq }, lines: lines[..seq].join(&b'\n') })
    }

    pub fn write_to(self, path: &Path) -> Result<Parent, Error> {
        journal::create_with(path, &self.lines)?;
        Ok(self.parent)
    }
}

/// The `seq` of each step's end. There, every call has its result.
fn step_ends(events: &[Event]) -> Vec<usize> {
    let mut ends = Vec::new();
    for (position, event) in events.iter().enumerate() {
        if let Event::StepEnd {} = event {
            ends.push(position + 1);
        }
    }
    ends
}

/// All but an unfinished step.
fn last_point(events: &[Event]) -> usize {
    let last_end = step_ends(events).pop().unwrap_or(1);
    let is_unfinished = events[last_end..].iter().any(|event| matches!(event, Event::StepStart {}));
    if is_unfinished { last_end } else { events.len() }
}

fn check_point(events: &[Event], at: usize) -> Result<usize, String> {
    let ends = step_ends(events);
    if ends.contains(&at) {
        return Ok(at);
    }
    let before = ends.iter().rfind(|end| **end < at);
    let after = ends.iter().find(|end| **end > at);
    let nearest = match (before, after) {
        (Some(before), Some(after)) => format!("{before} or {after}"),
        (Some(only), None) | (None, Some(only)) => only.to_string(),
        (None, None) => return Err("no step has ended in that log; leave out --at".into()),
    };
    Err(format!("event {at} is not a step's end; try --at {nearest}"))
}
