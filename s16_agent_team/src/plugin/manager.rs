//! Loads and unloads plugins.

use std::sync::Mutex;

use crate::agent::registry::Registry;
use crate::os::sync::lock;
use crate::plugin::undo::UndoStack;
use crate::plugin::{Plugin, scope};
use crate::workspace::Workspace;

pub struct Plugins {
    pub(super) registry: Registry,
    pub(super) workspace: Workspace,
    loaded: Mutex<Vec<Entry>>,
}

struct Entry {
    plugin: Plugin,
    undos: UndoStack,
}

impl Plugins {
    pub fn new(registry: &Registry, workspace: &Workspace) -> Plugins {
        Plugins {
            registry: registry.clone(),
            workspace: workspace.clone(),
            loaded: Mutex::default(),
        }
    }

    pub fn load(&self, plugin: Plugin) -> Result<(), String> {
        let name = &plugin.name;
        if self.has(name) {
            return Err(format!("the plugin `{name}` is loaded already"));
        }
        let undos = scope::set_up(self, &plugin)
            .map_err(|why| format!("the plugin `{name}` failed: {why}"))?;
        lock(&self.loaded).push(Entry { plugin, undos });
        Ok(())
    }

    /// Only a program that embeds the harness calls this, as the demo does.
    pub fn unload(&self, name: &str) -> Result<(), String> {
        let mut loaded = lock(&self.loaded);
        let Some(position) = loaded.iter().position(|entry| entry.plugin.name == name) else {
            return Err(format!("no plugin `{name}` is loaded"));
        };
        let entry = loaded.remove(position);
        drop(loaded);
        entry.undos.run();
        Ok(())
    }

    pub fn has(&self, name: &str) -> bool {
        lock(&self.loaded).iter().any(|entry| entry.plugin.name == name)
    }

    /// A line for each plugin.
    pub fn describe(&self) -> String {
        let mut rows = Vec::new();
        for entry in lock(&self.loaded).iter() {
            let row = format!("{:<13} {}", entry.plugin.name, entry.undos.describe());
            rows.push(row.trim_end().to_string());
        }
        rows.join("\n")
    }
}
