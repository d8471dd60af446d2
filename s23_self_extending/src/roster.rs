//! A list of named things, which can join and leave while others are using it.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};

use crate::effect::Effect;
use crate::sync::lock;

/// Sorted by order and then by name, so it does not matter who joined first.
pub struct Roster<T>(Arc<Mutex<Entries<T>>>);

type Entries<T> = BTreeMap<(u32, String), Arc<T>>;

impl<T> Default for Roster<T> {
    fn default() -> Roster<T> {
        Roster(Arc::default())
    }
}

impl<T: Send + Sync + 'static> Roster<T> {
    pub fn add(&self, order: u32, name: &str, item: T) -> Result<Effect, String> {
        let mut entries = lock(&self.0);
        if entries.keys().any(|(_, taken)| taken == name) {
            return Err(format!("the name `{name}` is taken; choose another"));
        }
        let key = (order, name.to_string());
        entries.insert(key.clone(), Arc::new(item));
        let entries = Arc::clone(&self.0);
        Ok(Effect::new(move || {
            // Two statements, so that the item is dropped after the lock is released.
            let removed = lock(&entries).remove(&key);
            drop(removed);
        }))
    }

    pub fn get(&self, name: &str) -> Option<Arc<T>> {
        lock(&self.0).iter().find(|((_, key), _)| key == name).map(|(_, item)| Arc::clone(item))
    }

    /// A copy, so that no lock is held while the items are used.
    pub fn snapshot(&self) -> Vec<(String, Arc<T>)> {
        lock(&self.0).iter().map(|((_, name), item)| (name.clone(), Arc::clone(item))).collect()
    }
}
