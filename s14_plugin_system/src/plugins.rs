//! The plugins that are loaded.

use std::sync::Mutex;

use crate::harness::Harness;
use crate::plugin::Plugin;
use crate::scope::{Footprint, Scope};
use crate::sync::lock;

#[derive(Default)]
pub struct Plugins(Mutex<Vec<(String, Footprint)>>);

impl Harness {
    pub fn load(&self, plugin: Plugin) -> Result<(), String> {
        let Plugin { name, setup } = plugin;
        if self.plugins.has(&name) {
            return Err(format!("the plugin `{name}` is loaded already"));
        }
        let mut scope = Scope::new(self, &name);
        setup(&mut scope).map_err(|why| format!("the plugin `{name}` failed: {why}"))?;
        lock(&self.plugins.0).push((name.clone(), scope.footprint));
        Ok(())
    }

    pub fn unload(&self, name: &str) -> Result<(), String> {
        let mut loaded = lock(&self.plugins.0);
        let position = loaded.iter().position(|(loaded, _)| loaded == name);
        let (_, footprint) =
            loaded.remove(position.ok_or(format!("no plugin `{name}` is loaded"))?);
        drop(loaded);
        footprint.undo();
        Ok(())
    }
}

impl Plugins {
    pub fn has(&self, name: &str) -> bool {
        lock(&self.0).iter().any(|(loaded, _)| loaded == name)
    }

    pub fn describe(&self) -> String {
        let row = |(name, footprint): &(String, Footprint)| {
            format!("{name:<13} {}", footprint.describe())
        };
        lock(&self.0)
            .iter()
            .map(|loaded| row(loaded).trim_end().to_string())
            .collect::<Vec<_>>()
            .join("\n")
    }
}
