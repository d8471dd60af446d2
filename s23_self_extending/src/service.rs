//! Services: values that one plugin provides and others look up, without knowing who did.

use std::any::Any;
use std::sync::Arc;

use crate::effect::Effect;
use crate::roster::Roster;

pub trait Service: Send + Sync + 'static {
    const NAME: &'static str;
}

/// Clones share one list.
#[derive(Clone, Default)]
pub struct Services(Arc<Roster<Box<dyn Any + Send + Sync>>>);

impl Services {
    pub fn add<S: Service + ?Sized>(&self, service: Arc<S>) -> Result<Effect, String> {
        self.0.add(0, S::NAME, Box::new(service))
    }

    pub fn has(&self, name: &str) -> bool {
        self.0.get(name).is_some()
    }

    pub fn get<S: Service + ?Sized>(&self) -> Result<Arc<S>, String> {
        let found = self.0.get(S::NAME).and_then(|any| any.downcast_ref::<Arc<S>>().cloned());
        found.ok_or(format!("No plugin provides the service `{}`. Tell the user.", S::NAME))
    }
}
