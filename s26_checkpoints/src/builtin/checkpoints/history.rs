//! The session's checkpoints, worked out from its log.

use std::collections::BTreeSet;
use std::path::PathBuf;

use crate::agent::Agent;
use crate::builtin::checkpoints::Checkpoints;
use crate::plumbing::shadow::Shadow;
use crate::plumbing::text;
use crate::session::event::Event;
use crate::session::records::Source;

/// A turn or a rewind, between two snapshots.
pub struct Checkpoint {
    pub label: String,
    pub before: String,
    pub after: String,
    pub has_ended: bool,
}

impl Checkpoint {
    pub fn changed(&self, shadow: &Shadow) -> Result<BTreeSet<PathBuf>, String> {
        let before = shadow.load(&self.before)?;
        let after = shadow.load(&self.after)?;
        let mut paths = before.differences(&after);
        // A file that `before` left out looks as if it had been added, and a rewind would delete it.
        paths.retain(|path| before.why_left_out(path).is_none());
        Ok(paths)
    }
}

/// Oldest first. One that a crash left without an end runs to the next snapshot, or to the present.
pub fn all(checkpoints: &Checkpoints, agent: &Agent) -> Result<Vec<Checkpoint>, String> {
    let mut all = Vec::new();
    let mut open: Option<(String, String)> = None;
    for event in agent.events() {
        let snapshot = match event {
            Event::CheckpointStart { snapshot, .. } | Event::CheckpointEnd { snapshot } => snapshot,
            _ => continue,
        };
        if let Some((label, before)) = open.take() {
            let has_ended = matches!(event, Event::CheckpointEnd { .. });
            all.push(Checkpoint { label, before, after: snapshot.clone(), has_ended });
        }
        if let Event::CheckpointStart { label, .. } = event {
            open = Some((label.clone(), snapshot.clone()));
        }
    }
    if let Some((label, before)) = open {
        let (present, _) = checkpoints.save(agent, agent.cancel())?;
        all.push(Checkpoint { label, before, after: present, has_ended: false });
    }
    all.retain(|checkpoint| checkpoint.before != checkpoint.after);
    Ok(all)
}

/// The position of the checkpoint whose number was typed, or else of the last that changed a file.
pub fn choose(all: &[Checkpoint], typed: &str, shadow: &Shadow) -> Result<usize, String> {
    if !typed.is_empty() {
        return match typed.parse::<usize>() {
            Ok(number) if (1..=all.len()).contains(&number) => Ok(number - 1),
            _ => Err(format!(
                "there is no checkpoint {}; /checkpoints lists them",
                text::headline(typed)
            )),
        };
    }
    for (position, checkpoint) in all.iter().enumerate().rev() {
        let changed = checkpoint
            .changed(shadow)
            .map_err(|why| format!("checkpoint {}: {why}", position + 1))?;
        if !changed.is_empty() {
            return Ok(position);
        }
    }
    Err("no turn of this session has changed a file that checkpoints hold".into())
}

/// The start of what the person last asked for.
pub fn latest_request(events: &[Event]) -> String {
    for event in events.iter().rev() {
        match event {
            Event::UserMessage { source: Source::User, text } => return text::headline(text),
            Event::GoalSet(terms) => return text::headline(&terms.text),
            _ => {}
        }
    }
    String::new()
}
