//! The plugins that are loaded.

use std::mem;
use std::sync::Mutex;

use crate::harness::Harness;
use crate::plugin::Plugin;
use crate::scope::{Footprint, Scope};
use crate::sync::{self, lock};

#[derive(Default)]
pub struct Plugins(Mutex<Vec<Entry>>);

struct Entry {
    plugin: Plugin,
    footprint: Footprint,
}

impl Harness {
    /// If the setup fails, its scope is dropped, which undoes the part that was done.
    pub fn load(&self, plugin: Plugin) -> Result<(), String> {
        let name = &plugin.name;
        if self.plugins.has(name) {
            return Err(format!("the plugin `{name}` is loaded already"));
        }
        let mut scope = Scope::new(self, name);
        let outcome = sync::catch(|| (plugin.setup)(&mut scope)).flatten();
        outcome.map_err(|why| format!("the plugin `{name}` failed: {why}"))?;
        let footprint = scope.footprint;
        lock(&self.plugins.0).push(Entry { plugin, footprint });
        Ok(())
    }

    pub fn unload(&self, name: &str) -> Result<(), String> {
        let mut entries = lock(&self.plugins.0);
        let position = entries.iter().position(|entry| entry.plugin.name == name);
        let position = position.ok_or(format!("no plugin `{name}` is loaded"))?;
        if entries[position].plugin.is_guard {
            return Err(format!("`{name}` is a guard, and cannot be unloaded"));
        }
        let entry = entries.remove(position);
        // The lock goes first: an inverse may wait for a thread that needs it.
        drop(entries);
        drop(entry);
        Ok(())
    }
}

impl Plugins {
    pub fn has(&self, name: &str) -> bool {
        lock(&self.0).iter().any(|entry| entry.plugin.name == name)
    }

    pub fn describe(&self) -> String {
        let row =
            |entry: &Entry| format!("{:<13} {}", entry.plugin.name, entry.footprint.describe());
        lock(&self.0)
            .iter()
            .map(|entry| row(entry).trim_end().to_string())
            .collect::<Vec<_>>()
            .join("\n")
    }
}

impl Drop for Plugins {
    fn drop(&mut self) {
        let mut entries = mem::take(&mut *lock(&self.0));
        while entries.pop().is_some() {}
    }
}
