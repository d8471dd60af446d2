//! A plugin is a named setup that can be undone. A feature is a module that offers plugins.

pub mod command;
pub mod feature;
pub mod list;
pub mod manager;
pub mod order;
pub mod scope;
pub mod service;
pub mod undo;

use std::sync::Arc;

use crate::plugin::scope::Scope;

/// It has no teardown. Its scope remembers how to undo all that `setup` registered.
#[derive(Clone)]
pub struct Plugin {
    pub name: String,
    pub setup: Arc<Setup>,
}

type Setup = dyn Fn(&mut Scope) -> Result<(), String> + Send + Sync;

impl Plugin {
    pub fn new(
        name: &str,
        setup: impl Fn(&mut Scope) -> Result<(), String> + Send + Sync + 'static,
    ) -> Plugin {
        Plugin { name: name.into(), setup: Arc::new(setup) }
    }

    /// For a setup that takes a value, such as its configuration.
    pub fn with<T: Clone + Send + Sync + 'static>(
        name: &str,
        value: T,
        setup: fn(&mut Scope, T) -> Result<(), String>,
    ) -> Plugin {
        Plugin::new(name, move |scope| setup(scope, value.clone()))
    }
}
