//! A plugin: one feature, whole, behind a name.

use crate::scope::Scope;

type Setup = Box<dyn Fn(&mut Scope) -> Result<(), String> + Send + Sync>;

/// It has no teardown. Its scope remembers how to undo all that `setup` registered.
pub struct Plugin {
    pub name: String,
    pub setup: Setup,
    /// A guard cannot be unloaded.
    pub is_guard: bool,
    /// The names of services. It runs only while other plugins provide all that it needs.
    pub needs: Vec<String>,
    pub provides: Vec<String>,
}

impl Plugin {
    pub fn new(
        name: &str,
        setup: impl Fn(&mut Scope) -> Result<(), String> + Send + Sync + 'static,
    ) -> Plugin {
        let (needs, provides) = Default::default();
        Plugin { name: name.into(), setup: Box::new(setup), is_guard: false, needs, provides }
    }

    pub fn needing(mut self, service: &str) -> Plugin {
        self.needs.push(service.into());
        self
    }

    pub fn providing(mut self, service: &str) -> Plugin {
        self.provides.push(service.into());
        self
    }

    pub fn guard(self) -> Plugin {
        Plugin { is_guard: true, ..self }
    }
}
