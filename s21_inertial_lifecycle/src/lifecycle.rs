//! Starts and stops plugins, so that each one runs exactly while its needs are met.
//! No lock is held while a setup or an inverse runs.
//!
//! `load` and `unload` only change what is wanted. `settle` then closes the gap,
//! one transition at a time, and runs each to its end before it looks again.

use std::collections::BTreeMap;
use std::mem;
use std::sync::Arc;

use crate::harness::Harness;
use crate::plugin::Plugin;
use crate::plugins::{Entries, Entry, Phase, Plugins};
use crate::scope::{Footprint, Scope};
use crate::sync::lock;
use crate::ui;

enum Transition {
    Start(u64, Arc<Plugin>),
    Stop(u64, Footprint),
}

impl Harness {
    /// A plugin whose needs are not met is loaded too, and waits.
    pub fn load(&self, plugin: Plugin) -> Result<(), String> {
        let mut entries = lock(&self.plugins.0);
        let cycle = entries.is_in_cycle(&plugin).then(|| plugin.name.clone());
        let id = entries.add(plugin)?;
        drop(entries);
        if let Some(name) = cycle {
            ui::warn(&format!("`{name}` is in a cycle of needs, and cannot start"));
        }
        let mut failures = self.settle();
        let own = failures.remove(&id);
        failures.values().for_each(|failure| ui::warn(failure));
        own.map_or(Ok(()), Err)
    }

    pub fn unload(&self, name: &str) -> Result<(), String> {
        match lock(&self.plugins.0).find(name) {
            None => return Err(format!("no plugin `{name}` is loaded")),
            Some(entry) if entry.plugin.is_guard => {
                return Err(format!("`{name}` is a guard, and cannot be unloaded"));
            }
            Some(entry) => entry.wanted = false,
        }
        self.settle().values().for_each(|failure| ui::warn(failure));
        Ok(())
    }

    /// Returns the setups that failed, by id. A call from inside a transition, or from another
    /// thread during one, returns at once: the `settle` under way will see the change.
    fn settle(&self) -> BTreeMap<u64, String> {
        let mut failures = BTreeMap::new();
        if mem::replace(&mut lock(&self.plugins.0).settling, true) {
            return failures;
        }
        while let Some(transition) = self.plugins.begin_next() {
            match transition {
                Transition::Stop(id, footprint) => self.plugins.stop(id, footprint),
                Transition::Start(id, plugin) => match Scope::run(self, &plugin) {
                    Ok(footprint) => self.plugins.finish(id, Phase::Active, footprint),
                    Err(why) => {
                        failures.insert(id, format!("the plugin `{}` failed: {why}", plugin.name));
                        self.plugins.finish(id, Phase::Failed(why), Footprint::default());
                    }
                },
            }
        }
        failures
    }
}

impl Plugins {
    /// If nothing is left to do, the settling ends under the same lock, so no change is missed.
    fn begin_next(&self) -> Option<Transition> {
        let mut entries = lock(&self.0);
        let is_over = |entry: &mut Entry| !entry.wanted && entry.state != Phase::Active;
        let gone: Vec<Entry> = entries.list.extract_if(.., is_over).collect();
        let transition = entries.begin_stop().or_else(|| entries.begin_start());
        entries.settling = transition.is_some();
        drop(entries);
        drop(gone);
        transition
    }

    fn stop(&self, id: u64, footprint: Footprint) {
        drop(footprint);
        self.finish(id, Phase::Inactive, Footprint::default());
    }

    fn finish(&self, id: u64, state: Phase, footprint: Footprint) {
        if let Some(entry) = lock(&self.0).list.iter_mut().find(|entry| entry.id == id) {
            // The old footprint is empty, so no inverse runs under the lock.
            (entry.state, entry.footprint) = (state, footprint);
        }
    }
}

impl Entries {
    /// A provider stops only after every plugin that was started against it.
    fn begin_stop(&mut self) -> Option<Transition> {
        let active = || self.list.iter().filter(|entry| entry.state == Phase::Active);
        let is_used = |id: u64| active().any(|entry| entry.committed.contains(&id));
        let id = active().rfind(|entry| !self.is_steady(entry) && !is_used(entry.id))?.id;
        let entry = self.list.iter_mut().find(|entry| entry.id == id)?;
        entry.state = Phase::Unloading;
        Some(Transition::Stop(id, mem::take(&mut entry.footprint)))
    }

    fn begin_start(&mut self) -> Option<Transition> {
        let is_ready =
            |entry: &Entry| entry.state == Phase::Inactive && self.target(entry).is_some();
        let position = self.list.iter().position(is_ready)?;
        let view = self.target(&self.list[position])?;
        let entry = &mut self.list[position];
        (entry.state, entry.committed) = (Phase::Reloading, view);
        Some(Transition::Start(entry.id, Arc::clone(&entry.plugin)))
    }
}

impl Drop for Plugins {
    fn drop(&mut self) {
        lock(&self.0).list.iter_mut().for_each(|entry| entry.wanted = false);
        while let Some(Transition::Stop(id, footprint)) = self.begin_next() {
            self.stop(id, footprint);
        }
    }
}
