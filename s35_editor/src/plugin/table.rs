//! The plugins that are loaded, and which of them provides what. Nothing here runs a plugin's code.

use std::collections::HashSet;

use crate::plugin::Plugin;
use crate::plugin::undo::UndoStack;

#[derive(Default)]
pub struct Table {
    pub entries: Vec<Entry>,
    /// Whether some thread is carrying out transitions.
    pub is_settling: bool,
    last_id: u64,
}

pub struct Entry {
    pub plugin: Plugin,
    pub phase: Phase,
    pub undos: UndoStack,
    /// A plugin that is unloaded and loaded again has a new one.
    pub id: u64,
    /// False once it has been unloaded. The entry stays until that is carried out.
    pub is_wanted: bool,
    /// For each of its needs, the id of the provider that its setup ran against.
    pub started_against: Vec<u64>,
}

#[derive(PartialEq)]
pub enum Phase {
    Inactive,
    /// Its setup is running.
    Starting,
    Active,
    /// Its inverses are running.
    Unloading,
    /// Its setup failed and was undone. Only loading it again retries.
    Failed(String),
}

impl Entry {
    /// One that failed makes way for another.
    fn holds_its_place(&self) -> bool {
        self.is_wanted && !matches!(self.phase, Phase::Failed(_))
    }
}

impl Table {
    pub fn add(&mut self, plugin: Plugin) -> Result<u64, String> {
        if self.find(&plugin.name).is_some_and(|entry| entry.holds_its_place()) {
            return Err(format!("the plugin `{}` is loaded already", plugin.name));
        }
        for service in &plugin.provides {
            if let Some(rival) = self.provider(service) {
                let rival = &rival.plugin.name;
                return Err(format!("`{rival}` provides `{service}` already; unload it first"));
            }
        }
        if let Some(failed) = self.find(&plugin.name) {
            failed.is_wanted = false;
        }
        self.last_id += 1;
        self.entries.push(Entry {
            plugin,
            phase: Phase::Inactive,
            undos: UndoStack::default(),
            id: self.last_id,
            is_wanted: true,
            started_against: Vec::new(),
        });
        Ok(self.last_id)
    }

    pub fn find(&mut self, name: &str) -> Option<&mut Entry> {
        self.entries.iter_mut().find(|entry| entry.is_wanted && entry.plugin.name == name)
    }

    /// There is at most one, whether or not it is running.
    pub fn provider(&self, service: &String) -> Option<&Entry> {
        self.entries
            .iter()
            .find(|entry| entry.holds_its_place() && entry.plugin.provides.contains(service))
    }

    fn unmet_needs(&self, plugin: &Plugin) -> Vec<String> {
        let mut needs = plugin.needs.clone();
        needs.retain(|need| !self.provider(need).is_some_and(|entry| self.is_steady(entry)));
        needs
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
            Phase::Inactive if unmet.is_empty() => "inactive".into(),
            Phase::Inactive if self.is_in_cycle(&entry.plugin) => {
                format!("waiting for {unmet}, in a cycle")
            }
            Phase::Inactive => format!("waiting for {unmet}"),
            Phase::Starting => "starting".into(),
            Phase::Active => entry.undos.describe(),
            Phase::Unloading => "unloading".into(),
            Phase::Failed(why) => format!("failed: {why}"),
        }
    }
}
