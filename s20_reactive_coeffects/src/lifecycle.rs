//! Starts and stops plugins, so that each one runs exactly while its needs are met.
//! No lock is held while a setup or an inverse runs.

use std::mem;
use std::sync::Arc;

use crate::harness::Harness;
use crate::plugin::Plugin;
use crate::plugins::{Entry, Phase, Plugins};
use crate::scope::{Footprint, Scope};
use crate::sync::lock;
use crate::ui;

impl Harness {
    /// A plugin whose needs are not met is loaded too, and waits.
    pub fn load(&self, plugin: Plugin) -> Result<(), String> {
        let mut entries = lock(&self.plugins.0);
        let cycle = entries.is_in_cycle(&plugin).then(|| plugin.name.clone());
        entries.add(plugin)?;
        drop(entries);
        if let Some(name) = cycle {
            ui::warn(&format!("`{name}` is in a cycle of needs, and cannot start"));
        }
        self.settle()
    }

    pub fn unload(&self, name: &str) -> Result<(), String> {
        let plugin = lock(&self.plugins.0).find(name).map(|entry| Arc::clone(&entry.plugin));
        if plugin.ok_or(format!("no plugin `{name}` is loaded"))?.is_guard {
            return Err(format!("`{name}` is a guard, and cannot be unloaded"));
        }
        self.plugins.stop(name);
        self.plugins.forget(name);
        Ok(())
    }

    /// Starts whatever can start. Each start may meet another plugin's needs, so it looks again.
    fn settle(&self) -> Result<(), String> {
        while let Some(plugin) = self.plugins.next_to_start() {
            let name = &plugin.name;
            let footprint = Scope::run(self, &plugin).inspect_err(|_| self.plugins.forget(name));
            let footprint =
                footprint.map_err(|why| format!("the plugin `{name}` failed: {why}"))?;
            self.plugins.set(name, Phase::Active, footprint);
        }
        Ok(())
    }
}

impl Plugins {
    fn next_to_start(&self) -> Option<Arc<Plugin>> {
        let mut entries = lock(&self.0);
        let is_ready = |entry: &Entry| {
            entry.state == Phase::Inactive && entries.unmet_needs(&entry.plugin).is_empty()
        };
        let position = entries.list.iter().position(is_ready)?;
        entries.list[position].state = Phase::Active;
        Some(Arc::clone(&entries.list[position].plugin))
    }

    /// In three stages: stop providing, let the dependents leave while the services still work, withdraw.
    fn stop(&self, name: &str) {
        let footprint = self.set(name, Phase::Unloading, Footprint::default());
        while let Some(dependent) = self.dependent_of(name) {
            self.stop(&dependent);
        }
        drop(footprint);
        self.set(name, Phase::Inactive, Footprint::default());
    }

    /// A running plugin that needs something which `name` provides.
    fn dependent_of(&self, name: &str) -> Option<String> {
        let mut entries = lock(&self.0);
        let provides = entries.find(name)?.plugin.provides.clone();
        let depends = |entry: &&Entry| {
            entry.state == Phase::Active
                && entry.plugin.needs.iter().any(|need| provides.contains(need))
        };
        entries.list.iter().rfind(depends).map(|entry| entry.plugin.name.clone())
    }

    /// Returns the footprint that is displaced, so that it is dropped outside the lock.
    fn set(&self, name: &str, state: Phase, footprint: Footprint) -> Footprint {
        let mut entries = lock(&self.0);
        let Some(entry) = entries.find(name) else { return footprint };
        entry.state = state;
        mem::replace(&mut entry.footprint, footprint)
    }

    fn forget(&self, name: &str) {
        let gone: Vec<Entry> =
            lock(&self.0).list.extract_if(.., |entry| entry.plugin.name == name).collect();
        drop(gone);
    }
}

impl Drop for Plugins {
    fn drop(&mut self) {
        let names: Vec<String> =
            lock(&self.0).list.iter().map(|entry| entry.plugin.name.clone()).collect();
        names.iter().rev().for_each(|name| self.stop(name));
    }
}
