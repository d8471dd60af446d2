//! Loads and unloads plugins, so that each one runs exactly while its needs are met.
//! No lock is held while a setup or an inverse runs.
//!
//! `load` and `unload` only change what is wanted. `settle` then closes the gap,
//! one transition at a time, and runs each to its end before it looks again.

use std::mem;
use std::sync::Mutex;

use crate::agent::registry::Registry;
use crate::conversation::tell;
use crate::os::sync::lock;
use crate::plugin::table::{Phase, Table};
use crate::plugin::transitions::Transition;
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
        let id = lock(&self.table).add(plugin)?;
        if is_in_cycle {
            tell::warn(&format!("`{name}` is in a cycle of needs, and cannot start"));
        }
        let mut outcome = Ok(());
        for (failed, why) in self.settle() {
            if failed == id {
                outcome = Err(why);
            } else {
                tell::warn(&why);
            }
        }
        outcome
    }

    pub fn unload(&self, name: &str) -> Result<(), String> {
        match lock(&self.table).find(name) {
            None => return Err(format!("no plugin `{name}` is loaded")),
            Some(entry) if entry.plugin.is_required => {
                return Err(format!("`{name}` is required, and cannot be unloaded"));
            }
            Some(entry) => entry.is_wanted = false,
        }
        for (_, why) in self.settle() {
            tell::warn(&why);
        }
        Ok(())
    }

    /// Returns the setups that failed, by id. A call from inside a transition, or from another
    /// thread during one, returns at once: the `settle` under way will see the change.
    fn settle(&self) -> Vec<(u64, String)> {
        let mut failures = Vec::new();
        let was_settling = mem::replace(&mut lock(&self.table).is_settling, true);
        if was_settling {
            return failures;
        }
        while let Some(transition) = self.begin_next() {
            match transition {
                Transition::Stop(id, undos) => {
                    drop(undos);
                    lock(&self.table).finish(id, Phase::Inactive, UndoStack::default());
                }
                Transition::Start(id, plugin) => match scope::set_up(self, &plugin) {
                    Ok(undos) => lock(&self.table).finish(id, Phase::Active, undos),
                    Err(why) => {
                        failures.push((id, format!("the plugin `{}` failed: {why}", plugin.name)));
                        lock(&self.table).finish(id, Phase::Failed(why), UndoStack::default());
                    }
                },
            }
        }
        failures
    }

    /// If nothing is left to do, the settling ends under the same lock, so no change is missed.
    fn begin_next(&self) -> Option<Transition> {
        let mut table = lock(&self.table);
        let gone = table.take_unwanted();
        let transition = table.begin_stop().or_else(|| table.begin_start());
        table.is_settling = transition.is_some();
        drop(table);
        drop(gone);
        transition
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

    pub fn describe_one(&self, name: &str) -> String {
        let table = lock(&self.table);
        match table.entries.iter().rfind(|entry| entry.plugin.name == name) {
            Some(entry) => table.describe(entry),
            None => String::new(),
        }
    }

    /// The names of those that the model made.
    pub fn mounted(&self) -> Vec<String> {
        let table = lock(&self.table);
        let mounted =
            table.entries.iter().filter(|entry| entry.is_wanted && entry.plugin.is_mounted);
        mounted.map(|entry| entry.plugin.name.clone()).collect()
    }
}

impl Drop for Plugins {
    /// The last to be loaded is the first to go.
    fn drop(&mut self) {
        for entry in &mut lock(&self.table).entries {
            entry.is_wanted = false;
        }
        self.settle();
    }
}
