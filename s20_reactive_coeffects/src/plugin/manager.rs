//! Loads and unloads plugins, so that each one runs exactly while its needs are met.
//! No lock is held while a setup or an inverse runs.

use std::mem;
use std::sync::Mutex;

use crate::agent::registry::Registry;
use crate::conversation::tell;
use crate::os::sync::lock;
use crate::plugin::table::{Entry, Phase, Table};
use crate::plugin::undo::UndoStack;
use crate::plugin::{Plugin, scope};
use crate::workspace::Workspace;

pub struct Plugins {
    /// Every plugin that there is, loaded or not.
    pub catalog: Vec<Plugin>,
    pub(super) registry: Registry,
    pub(super) workspace: Workspace,
    table: Mutex<Table>,
}

impl Plugins {
    pub fn new(registry: &Registry, workspace: &Workspace) -> Plugins {
        Plugins {
            catalog: Vec::new(),
            registry: registry.clone(),
            workspace: workspace.clone(),
            table: Mutex::default(),
        }
    }

    /// A plugin whose needs are not met is loaded too, and waits.
    pub fn load(&self, plugin: Plugin) -> Result<(), String> {
        let name = plugin.name.clone();
        let is_in_cycle = lock(&self.table).is_in_cycle(&plugin);
        lock(&self.table).add(plugin)?;
        if is_in_cycle {
            tell::warn(&format!("`{name}` is in a cycle of needs, and cannot start"));
        }
        self.settle()
    }

    pub fn unload(&self, name: &str) -> Result<(), String> {
        match lock(&self.table).find(name) {
            None => return Err(format!("no plugin `{name}` is loaded")),
            Some(entry) if entry.plugin.is_required => {
                return Err(format!("`{name}` is required, and cannot be unloaded"));
            }
            Some(_) => {}
        }
        self.stop(name);
        self.forget(name);
        Ok(())
    }

    /// Starts whatever can start. Each start may meet another plugin's needs, so it looks again.
    fn settle(&self) -> Result<(), String> {
        loop {
            let Some(plugin) = lock(&self.table).begin_start() else { return Ok(()) };
            let name = &plugin.name;
            match scope::set_up(self, &plugin) {
                Ok(undos) => drop(self.set(name, Phase::Active, undos)),
                Err(why) => {
                    self.forget(name);
                    return Err(format!("the plugin `{name}` failed: {why}"));
                }
            }
        }
    }

    /// In three stages: stop providing, let the dependents leave while the services still work, withdraw.
    fn stop(&self, name: &str) {
        let undos = self.set(name, Phase::Unloading, UndoStack::default());
        loop {
            let Some(dependent) = lock(&self.table).dependent_of(name) else { break };
            self.stop(&dependent);
        }
        drop(undos);
        self.set(name, Phase::Inactive, UndoStack::default());
    }

    /// Returns the undos that are displaced, so that they are dropped outside the lock.
    fn set(&self, name: &str, phase: Phase, undos: UndoStack) -> UndoStack {
        let mut table = lock(&self.table);
        let Some(entry) = table.find(name) else { return undos };
        entry.phase = phase;
        mem::replace(&mut entry.undos, undos)
    }

    fn forget(&self, name: &str) {
        let gone: Vec<Entry> =
            lock(&self.table).entries.extract_if(.., |entry| entry.plugin.name == name).collect();
        drop(gone);
    }

    pub fn has(&self, name: &str) -> bool {
        lock(&self.table).find(name).is_some()
    }

    /// A line for each plugin.
    pub fn describe(&self) -> String {
        let table = lock(&self.table);
        let mut rows = Vec::new();
        for entry in &table.entries {
            let row = format!("{:<13} {}", entry.plugin.name, table.describe(entry));
            rows.push(row.trim_end().to_string());
        }
        rows.join("\n")
    }
}

impl Drop for Plugins {
    /// The last to be loaded is the first to go.
    fn drop(&mut self) {
        let names: Vec<String> =
            lock(&self.table).entries.iter().map(|entry| entry.plugin.name.clone()).collect();
        for name in names.iter().rev() {
            self.stop(name);
        }
    }
}
