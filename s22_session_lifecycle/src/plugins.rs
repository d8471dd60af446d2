//! The plugins that are loaded, and which of them provides what.

use std::collections::HashSet;
use std::sync::{Arc, Mutex};

use crate::plugin::Plugin;
use crate::scope::Footprint;
use crate::sync::lock;

#[derive(Default)]
pub struct Plugins(pub Mutex<Entries>);

#[derive(Default)]
pub struct Entries {
    pub list: Vec<Entry>,
    /// Whether some thread is carrying out transitions.
    pub settling: bool,
    last_id: u64,
}

/// For each of a plugin's needs, the id of the entry that provides it.
pub type View = Vec<u64>;

pub struct Entry {
    /// A plugin that is unloaded and loaded again has a new one.
    pub id: u64,
    /// False once it has been unloaded. The entry stays until that is carried out.
    pub wanted: bool,
    /// The providers that its setup ran against.
    pub committed: View,
    pub plugin: Arc<Plugin>,
    pub state: Phase,
    pub footprint: Footprint,
}

#[derive(PartialEq)]
pub enum Phase {
    Inactive,
    /// Its setup is running.
    Reloading,
    Active,
    /// Its inverses are running.
    Unloading,
    /// Its setup failed and was undone. Only loading it again retries.
    Failed(String),
}

impl Entry {
    fn has_failed(&self) -> bool {
        matches!(self.state, Phase::Failed(_))
    }
}

impl Entries {
    pub fn find(&mut self, name: &str) -> Option<&mut Entry> {
        self.list.iter_mut().find(|entry| entry.wanted && entry.plugin.name == name)
    }

    /// There is at most one, whether or not it is running. One that failed makes way for another.
    pub fn provider(&self, service: &String) -> Option<&Entry> {
        let mut sound = self.list.iter().filter(|entry| entry.wanted && !entry.has_failed());
        sound.find(|entry| entry.plugin.provides.contains(service))
    }

    pub fn add(&mut self, plugin: Plugin) -> Result<u64, String> {
        if self.find(&plugin.name).is_some_and(|entry| !entry.has_failed()) {
            return Err(format!("the plugin `{}` is loaded already", plugin.name));
        }
        for service in &plugin.provides {
            if let Some(Entry { plugin: rival, .. }) = self.provider(service) {
                return Err(format!(
                    "`{}` provides `{service}` already; unload it first",
                    rival.name
                ));
            }
        }
        if let Some(failed) = self.find(&plugin.name) {
            failed.wanted = false;
        }
        self.last_id += 1;
        self.list.push(Entry {
            id: self.last_id,
            wanted: true,
            committed: View::new(),
            plugin: Arc::new(plugin),
            state: Phase::Inactive,
            footprint: Footprint::default(),
        });
        Ok(self.last_id)
    }

    /// The providers that it should be running against, or `None` if it should not be running.
    pub fn target(&self, entry: &Entry) -> Option<View> {
        let provider_id = |need| {
            self.provider(need)
                .filter(|provider| self.is_steady(provider))
                .map(|provider| provider.id)
        };
        entry
            .plugin
            .needs
            .iter()
            .map(provider_id)
            .collect::<Option<View>>()
            .filter(|_| entry.wanted)
    }

    /// Active, with no reason to stop. A provider that is about to stop meets no need.
    pub fn is_steady(&self, entry: &Entry) -> bool {
        entry.state == Phase::Active && self.target(entry).as_ref() == Some(&entry.committed)
    }

    fn unmet_needs<'a>(&self, plugin: &'a Plugin) -> Vec<&'a str> {
        let is_met = |need: &String| self.provider(need).is_some_and(|entry| self.is_steady(entry));
        plugin.needs.iter().filter(|need| !is_met(need)).map(String::as_str).collect()
    }

    /// Whether following the providers of its needs leads back to it, so that it would wait for ever.
    pub fn is_in_cycle(&self, plugin: &Plugin) -> bool {
        let mut open: Vec<&String> = plugin.needs.iter().collect();
        let mut seen = HashSet::new();
        while let Some(need) = open.pop() {
            if seen.insert(need)
                && let Some(provider) = self.provider(need)
            {
                open.extend(&provider.plugin.needs);
            }
        }
        plugin.provides.iter().any(|service| seen.contains(service))
    }

    fn describe(&self, entry: &Entry) -> String {
        let unmet = self.unmet_needs(&entry.plugin).join(", ");
        match &entry.state {
            Phase::Inactive if unmet.is_empty() => "inactive".into(),
            Phase::Inactive if self.is_in_cycle(&entry.plugin) => {
                format!("waiting for {unmet}, in a cycle")
            }
            Phase::Inactive => format!("waiting for {unmet}"),
            Phase::Active => entry.footprint.describe(),
            Phase::Reloading => "reloading".into(),
            Phase::Unloading => "unloading".into(),
            Phase::Failed(why) => format!("failed: {why}"),
        }
    }
}

impl Plugins {
    pub fn has(&self, name: &str) -> bool {
        lock(&self.0).find(name).is_some()
    }

    pub fn describe(&self) -> String {
        let entries = lock(&self.0);
        let row = |entry: &Entry| format!("{:<13} {}", entry.plugin.name, entries.describe(entry));
        entries
            .list
            .iter()
            .map(|entry| row(entry).trim_end().to_string())
            .collect::<Vec<_>>()
            .join("\n")
    }
}
