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
}

pub struct Entry {
    pub plugin: Arc<Plugin>,
    pub state: Phase,
    pub footprint: Footprint,
}

#[derive(PartialEq)]
pub enum Phase {
    Inactive,
    Active,
    /// Its services still work, but meet no need.
    Unloading,
}

impl Entries {
    pub fn find(&mut self, name: &str) -> Option<&mut Entry> {
        self.list.iter_mut().find(|entry| entry.plugin.name == name)
    }

    /// There is at most one, whether or not it is running.
    pub fn provider(&self, service: &String) -> Option<&Entry> {
        self.list.iter().find(|entry| entry.plugin.provides.contains(service))
    }

    pub fn add(&mut self, plugin: Plugin) -> Result<(), String> {
        if self.find(&plugin.name).is_some() {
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
        let (state, footprint) = (Phase::Inactive, Footprint::default());
        self.list.push(Entry { plugin: Arc::new(plugin), state, footprint });
        Ok(())
    }

    pub fn unmet_needs<'a>(&self, plugin: &'a Plugin) -> Vec<&'a str> {
        let is_met =
            |need: &String| self.provider(need).is_some_and(|entry| entry.state == Phase::Active);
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
        match entry.state {
            Phase::Inactive if self.is_in_cycle(&entry.plugin) => {
                format!("waiting for {unmet}, in a cycle")
            }
            Phase::Inactive => format!("waiting for {unmet}"),
            Phase::Active => entry.footprint.describe(),
            Phase::Unloading => "unloading".into(),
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
