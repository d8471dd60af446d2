//! A plugin is a named setup that can be undone. A feature is a module that offers plugins.

pub mod command;
pub mod feature;
pub mod list;
pub mod manager;
pub mod order;
pub mod scope;
pub mod service;
pub mod table;
pub mod transitions;
pub mod undo;

use std::sync::Arc;

use crate::plugin::scope::Scope;

/// It has no teardown. Its scope remembers how to undo all that `setup` registered.
#[derive(Clone)]
pub struct Plugin {
    pub name: String,
    pub setup: Arc<Setup>,
    pub loading: Loading,
    /// The plugin that this one takes the place of, if it is loaded at the start.
    pub replaces: Option<&'static str>,
    /// The plugins that `/load` must then refuse, since they would reach further than was asked.
    pub forbids: &'static [&'static str],
    /// A required plugin cannot be unloaded.
    pub is_required: bool,
    /// The names of services. It runs only while other plugins provide all that it needs.
    pub needs: Vec<String>,
    pub provides: Vec<String>,
    /// The model made it, and so may remove it.
    pub is_mounted: bool,
}

/// Whether a run loads it at the start.
#[derive(Clone, Copy, PartialEq)]
pub enum Loading {
    ByProfile,
    Always,
    Never,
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
            loading: Loading::ByProfile,
            replaces: None,
            forbids: &[],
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

    /// For a plugin that no profile has a say in.
    pub fn loaded_if(self, is_loaded: bool) -> Plugin {
        Plugin { loading: if is_loaded { Loading::Always } else { Loading::Never }, ..self }
    }

    pub fn replacing(self, other: &'static str) -> Plugin {
        Plugin { replaces: Some(other), ..self }
    }

    pub fn forbidding(self, forbids: &'static [&'static str]) -> Plugin {
        Plugin { forbids, ..self }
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
