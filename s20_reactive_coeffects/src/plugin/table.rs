//! The plugins that are loaded, and which of them provides what. Nothing here runs a plugin's code.

use std::collections::HashSet;

use crate::plugin::Plugin;
use crate::plugin::undo::UndoStack;

#[derive(Default)]
pub struct Table {
    pub entries: Vec<Entry>,
}

pub struct Entry {
    pub plugin: Plugin,
    pub phase: Phase,
    pub undos: UndoStack,
}

#[derive(PartialEq)]
pub enum Phase {
    Inactive,
    Active,
    /// Its services still work, but meet no need.
    Unloading,
}

impl Table {
    pub fn add(&mut self, plugin: Plugin) -> Result<(), String> {
        if self.find(&plugin.name).is_some() {
            return Err(format!("the plugin `{}` is loaded already", plugin.name));
        }
        for service in &plugin.provides {
            if let Some(rival) = self.provider(service) {
                let rival = &rival.plugin.name;
                return Err(format!("`{rival}` provides `{service}` already; unload it first"));
            }
        }
        self.entries.push(Entry { plugin, phase: Phase::Inactive, undos: UndoStack::default() });
        Ok(())
    }

    pub fn find(&mut self, name: &str) -> Option<&mut Entry> {
        self.entries.iter_mut().find(|entry| entry.plugin.name == name)
    }

    /// There is at most one, whether or not it is running.
    pub fn provider(&self, service: &String) -> Option<&Entry> {
        self.entries.iter().find(|entry| entry.plugin.provides.contains(service))
    }

    fn unmet_needs(&self, plugin: &Plugin) -> Vec<String> {
        let mut needs = plugin.needs.clone();
        needs.retain(|need| !self.provider(need).is_some_and(|entry| entry.phase == Phase::Active));
        needs
    }

    /// The first plugin that waits although its needs are met. It counts as active from now on.
    pub fn begin_start(&mut self) -> Option<Plugin> {
        let is_ready = |entry: &Entry| {
            entry.phase == Phase::Inactive && self.unmet_needs(&entry.plugin).is_empty()
        };
        let position = self.entries.iter().position(is_ready)?;
        self.entries[position].phase = Phase::Active;
        Some(self.entries[position].plugin.clone())
    }

    /// A running plugin that needs something which `name` provides.
    pub fn dependent_of(&mut self, name: &str) -> Option<String> {
        let provides = self.find(name)?.plugin.provides.clone();
        for entry in self.entries.iter().rev() {
            let depends = entry.plugin.needs.iter().any(|need| provides.contains(need));
            if depends && entry.phase == Phase::Active {
                return Some(entry.plugin.name.clone());
            }
        }
        None
    }

    /// Whether following the providers of its needs leads back to it, so that it would wait for ever.
    pub fn is_in_cycle(&self, plugin: &Plugin) -> bool {
        let mut open: Vec<&String> = plugin.needs.iter().collect();
        let mut seen = HashSet::new();
        while let Some(need) = open.pop() {
            let is_new = seen.insert(need);
            if is_new && let Some(provider) = self.provider(need) {
                open.extend(&provider.plugin.needs);
            }
        }
        plugin.provides.iter().any(|service| seen.contains(service))
    }

    pub fn describe(&self, entry: &Entry) -> String {
        let unmet = self.unmet_needs(&entry.plugin).join(", ");
        match &entry.phase {
            Phase::Inactive if self.is_in_cycle(&entry.plugin) => {
                format!("waiting for {unmet}, in a cycle")
            }
            Phase::Inactive => format!("waiting for {unmet}"),
            Phase::Active => entry.undos.describe(),
            Phase::Unloading => "unloading".into(),
        }
    }
}
