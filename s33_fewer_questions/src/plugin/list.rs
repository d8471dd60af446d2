//! A list of named things, which can join and leave while others are using it.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};

use crate::os::sync::lock;
use crate::plugin::undo::Undo;

/// Clones share one list. It is sorted by order and then by name, so it does not matter who joined first.
#[derive(Clone)]
pub struct NamedList<T>(Arc<Mutex<Items<T>>>);

type Items<T> = BTreeMap<(u32, String), T>;

impl<T> Default for NamedList<T> {
    fn default() -> NamedList<T> {
        NamedList(Arc::default())
    }
}

impl<T: Clone + Send + 'static> NamedList<T> {
    pub fn add(&self, order: u32, name: &str, item: T) -> Result<Undo, String> {
        let mut items = lock(&self.0);
        if items.keys().any(|(_, taken)| taken == name) {
            return Err(format!("the name `{name}` is taken; choose another"));
        }
        let key = (order, name.to_string());
        items.insert(key.clone(), item);
        let list = self.clone();
        Ok(Undo::new(move || {
            // Two statements, so that the item is dropped after the lock is released.
            let removed = lock(&list.0).remove(&key);
            drop(removed);
        }))
    }

    /// A copy, so that no lock is held while the items are used.
    pub fn items(&self) -> Vec<T> {
        lock(&self.0).values().cloned().collect()
    }

    /// The same, with each item after its name.
    pub fn entries(&self) -> Vec<(String, T)> {
        lock(&self.0).iter().map(|((_, name), item)| (name.clone(), item.clone())).collect()
    }

    pub fn get(&self, wanted: &str) -> Option<T> {
        for ((_, name), item) in lock(&self.0).iter() {
            if name == wanted {
                return Some(item.clone());
            }
        }
        None
    }
}
