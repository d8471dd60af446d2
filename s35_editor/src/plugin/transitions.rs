//! Compares what is running with what should be, and picks the one change to make next.

use std::mem;

use crate::plugin::Plugin;
use crate::plugin::table::{Entry, Phase, Table};
use crate::plugin::undo::UndoStack;

/// Each holds the id of an entry.
pub enum Transition {
    Start(u64, Plugin),
    Stop(u64, UndoStack),
}

impl Table {
    /// The providers that it should be running against, or `None` if it should not be running.
    fn target(&self, entry: &Entry) -> Option<Vec<u64>> {
        if !entry.is_wanted {
            return None;
        }
        let mut providers = Vec::new();
        for need in &entry.plugin.needs {
            let provider = self.provider(need)?;
            if !self.is_steady(provider) {
                return None;
            }
            providers.push(provider.id);
        }
        Some(providers)
    }

    /// Active, with no reason to stop. A provider that is about to stop meets no need.
    pub fn is_steady(&self, entry: &Entry) -> bool {
        entry.phase == Phase::Active && self.target(entry).as_ref() == Some(&entry.started_against)
    }

    /// A provider stops only after every plugin that was started against it.
    pub fn begin_stop(&mut self) -> Option<Transition> {
        let must_stop = |entry: &Entry| entry.phase == Phase::Active && !self.is_steady(entry);
        let position =
            self.entries.iter().rposition(|entry| must_stop(entry) && !self.is_used(entry))?;
        let entry = &mut self.entries[position];
        entry.phase = Phase::Unloading;
        Some(Transition::Stop(entry.id, mem::take(&mut entry.undos)))
    }

    fn is_used(&self, provider: &Entry) -> bool {
        self.entries.iter().any(|entry| {
            entry.phase == Phase::Active && entry.started_against.contains(&provider.id)
        })
    }

    pub fn begin_start(&mut self) -> Option<Transition> {
        let is_ready =
            |entry: &Entry| entry.phase == Phase::Inactive && self.target(entry).is_some();
        let position = self.entries.iter().position(is_ready)?;
        let providers = self.target(&self.entries[position])?;
        let entry = &mut self.entries[position];
        entry.phase = Phase::Starting;
        entry.started_against = providers;
        Some(Transition::Start(entry.id, entry.plugin.clone()))
    }

    pub fn finish(&mut self, id: u64, phase: Phase, undos: UndoStack) {
        if let Some(entry) = self.entries.iter_mut().find(|entry| entry.id == id) {
            entry.phase = phase;
            // The old stack is empty, so no inverse runs under the lock.
            entry.undos = undos;
        }
    }

    /// Removes the entries that were unloaded and have stopped.
    pub fn take_unwanted(&mut self) -> Vec<Entry> {
        self.entries
            .extract_if(.., |entry| !entry.is_wanted && entry.phase != Phase::Active)
            .collect()
    }
}
