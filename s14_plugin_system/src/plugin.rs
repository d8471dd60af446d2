//! A plugin: one feature, whole, behind a name.

use crate::scope::Scope;

type Setup = Box<dyn Fn(&mut Scope) -> Result<(), String> + Send + Sync>;

/// It has no teardown. Its scope remembers how to undo all that `setup` registered.
pub struct Plugin {
    pub name: String,
    pub setup: Setup,
}

impl Plugin {
    pub fn new(
        name: &str,
        setup: impl Fn(&mut Scope) -> Result<(), String> + Send + Sync + 'static,
    ) -> Plugin {
        Plugin { name: name.into(), setup: Box::new(setup) }
    }
}
