//! The session's checkpoints, worked out from its log.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use crate::agent::Agent;
use crate::features::checkpoints::Checkpoints;
use crate::features::checkpoints::store::SnapshotStore;
use crate::features::checkpoints::store::snapshot::{Snapshot, name_of};
use crate::os::text;
use crate::session::event::Event;
use crate::session::records::{Blame, Source};
use crate::workspace::boundary::Access;

/// A turn or a rewind, between two snapshots.
#[derive(Default)]
pub struct Checkpoint {
    pub label: String,
    /// Where in the log it starts.
    pub position: usize,
    pub before: String,
    /// Files that `before` left out, each with a snapshot from before it was changed.
    pub files: Vec<(PathBuf, String)>,
    pub after: String,
    /// `None` if a crash left it without an end.
    pub blame: Option<Blame>,
}

impl Checkpoint {
    /// The files before it, and after it.
    pub fn snapshots(&self, store: &SnapshotStore) -> Result<(Snapshot, Snapshot), String> {
        let mut before = store.load(&self.before)?;
        for (path, snapshot) in &self.files {
            before.adopt(path, &store.load(snapshot)?);
        }
        Ok((before, store.load(&self.after)?))
    }

    /// The saved files that the agent changed, or may have.
    pub fn changed(&self, before: &Snapshot, after: &Snapshot) -> BTreeSet<PathBuf> {
        let mut paths = before.differences(after);
        // Skip a file that `before` left out. It looks newly added, so a rewind would delete it.
        paths.retain(|path| before.why_left_out(path).is_none());
        if let Some(blame) = &self.blame {
            paths.retain(|path| !blame.theirs.contains(&name_of(path)));
        }
        paths
    }

    pub fn has_unsaved_changes(&self) -> bool {
        self.blame.as_ref().is_some_and(|blame| !blame.unsaved.is_empty())
    }

    pub fn is_empty(&self) -> bool {
        self.before == self.after && self.files.is_empty() && !self.has_unsaved_changes()
    }
}

/// Oldest first. One that a crash left without an end runs to the next snapshot, or to the present.
pub fn all(checkpoints: &Checkpoints, agent: &Agent) -> Result<Vec<Checkpoint>, String> {
    let mut all = from_log(agent.events());
    if let Some(last) = all.last_mut().filter(|last| last.after.is_empty()) {
        let named = last.files.iter().map(|(path, _)| path.clone()).collect();
        (last.after, _) = checkpoints.save(agent, &named, agent.cancel())?;
    }
    all.retain(|checkpoint| !checkpoint.is_empty());
    Ok(all)
}

/// The checkpoint under way, as it will be once `snapshot` ends it.
pub fn closed_by(events: &[Event], snapshot: &str) -> Result<Checkpoint, String> {
    let open = from_log(events).pop().ok_or("its start is not in the log")?;
    Ok(Checkpoint { after: snapshot.into(), ..open })
}

fn from_log(events: &[Event]) -> Vec<Checkpoint> {
    let mut all: Vec<Checkpoint> = Vec::new();
    for (position, event) in events.iter().enumerate() {
        let open = all.last_mut().filter(|last| last.after.is_empty());
        match (event, open) {
            (Event::CheckpointStart { snapshot, label, .. }, open) => {
                if let Some(open) = open {
                    open.after = snapshot.clone();
                }
                let (label, before) = (label.clone(), snapshot.clone());
                all.push(Checkpoint { label, position, before, ..Checkpoint::default() });
            }
            (Event::CheckpointFile { path, snapshot }, Some(open)) => {
                open.files.push((Path::new(path).into(), snapshot.clone()));
            }
            (Event::CheckpointEnd { snapshot, blame }, Some(open)) => {
                open.after = snapshot.clone();
                open.blame = Some(Blame::clone(blame));
            }
            _ => {}
        }
    }
    all
}

/// The position of the checkpoint whose number was typed, or else of the last that changed anything.
pub fn choose(all: &[Checkpoint], typed: &str, store: &SnapshotStore) -> Result<usize, String> {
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
        let snapshots = checkpoint.snapshots(store);
        let (before, after) =
            snapshots.map_err(|why| format!("checkpoint {}: {why}", position + 1))?;
        if checkpoint.has_unsaved_changes() || !checkpoint.changed(&before, &after).is_empty() {
            return Ok(position);
        }
    }
    Err("no turn of this session has changed a file that checkpoints hold".into())
}

/// Whether a turn after the log's `position` could change files, and has no snapshot.
pub fn has_unsaved_turn(agent: &Agent, position: usize) -> bool {
    let turns = agent.events()[position..].split(|event| matches!(event, Event::TurnStart {}));
    // The rounds of a goal are turns, and share the checkpoint that the first one started.
    let mut is_open = true;
    for turn in turns {
        let (mut is_saved, mut may_change, mut tool) = (is_open, false, "");
        for event in turn {
            match event {
                Event::CheckpointStart { .. } => (is_saved, is_open) = (true, true),
                Event::CheckpointEnd { .. } | Event::EndSeed { .. } => is_open = false,
                Event::ToolCall(call) => tool = &call.name,
                Event::PermissionDecision { decision, .. } if decision.allowed => {
                    may_change |= agent.tool(tool).is_none_or(|tool| tool.access != Access::Looks);
                }
                Event::SubagentStart { name, .. } => {
                    may_change |= name != "judge" && name != "explorer"
                }
                _ => {}
            }
        }
        if may_change && !is_saved {
            return true;
        }
    }
    false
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
