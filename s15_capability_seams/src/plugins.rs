//! The plugins that are loaded.

use std::sync::Mutex;

use crate::harness::Harness;
use crate::plugin::Plugin;
use crate::scope::{Footprint, Scope};
use crate::sync::lock;

#[derive(Default)]
pub struct Plugins(Mutex<Vec<Entry>>);

struct Entry {
    plugin: Plugin,
    footprint: Footprint,
}

impl Harness {
    pub fn load(&self, plugin: Plugin) -> Result<(), String> {
        let name = &plugin.name;
        if self.plugins.has(name) {
            return Err(format!("the plugin `{name}` is loaded already"));
        }
        let mut scope = Scope::new(self, name);
        let outcome = (plugin.setup)(&mut scope);
        outcome.map_err(|why| format!("the plugin `{name}` failed: {why}"))?;
        let footprint = scope.footprint;
        lock(&self.plugins.0).push(Entry { plugin, footprint });
        Ok(())
    }

    pub fn unload(&self, name: &str) -> Result<(), String> {
        let mut entries = lock(&self.plugins.0);
        let position = entries.iter().position(|entry| entry.plugin.name == name);
        let position = position.ok_or(format!("no plugin `{name}` is loaded"))?;
        let entry = entries.remove(position);
        drop(entries);
        entry.footprint.undo();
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
