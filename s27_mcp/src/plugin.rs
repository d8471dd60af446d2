//! A plugin: one feature behind a name.

pub mod command;
pub mod manager;
pub mod scope;
mod table;
mod transitions;

use std::sync::Arc;

use crate::plugin::scope::Scope;

/// It has no teardown. Its scope remembers how to undo all that `setup` registered.
#[derive(Clone)]
pub struct Plugin {
    pub name: String,
    pub setup: Arc<Setup>,
    /// A required plugin cannot be unloaded.
    pub is_required: bool,
    /// The names of services. It runs only while other plugins provide all that it needs.
    pub needs: Vec<String>,
    pub provides: Vec<String>,
    /// The model made it, and so may remove it.
    pub is_mounted: bool,
}

type Setup = dyn Fn(&mut Scope) -> Result<(), String> + Send + Sync;

impl Plugin {
    pub fn new(
        name: &str,
        setup: impl Fn(&mut Scope) -> Result<(), String> + Send + Sync + 'static,
    ) -> Plugin {
        Plugin {
            name: name.into(),
            setup: Arc::new(setup),
            is_required: false,
            needs: Vec::new(),
            provides: Vec::new(),
            is_mounted: false,
        }
    }

    /// For a setup that takes a value, such as its configuration.
    pub fn with<T: Clone + Send + Sync + 'static>(
        name: &str,
        value: T,
        setup: fn(&mut Scope, T) -> Result<(), String>,
    ) -> Plugin {
        Plugin::new(name, move |scope| setup(scope, value.clone()))
    }

    pub fn required(self) -> Plugin {
        Plugin { is_required: true, ..self }
    }

    pub fn needing(mut self, service: &str) -> Plugin {
        self.needs.push(service.into());
        self
    }

    pub fn providing(mut self, service: &str) -> Plugin {
        self.provides.push(service.into());
        self
    }
}
