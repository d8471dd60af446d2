//! Services: values that one plugin provides and others look up, without knowing who did.

use std::any::Any;
use std::sync::Arc;

use crate::plugin::list::NamedList;
use crate::plugin::undo::Undo;

pub trait Service: Send + Sync + 'static {
    const NAME: &'static str;
}

/// Clones share one list. `Any` lets it hold services of different types.
#[derive(Clone, Default)]
pub struct Services(NamedList<Arc<dyn Any + Send + Sync>>);

impl Services {
    /// `?Sized` lets `S` be a trait object as well as a struct.
    pub fn add<S: Service + ?Sized>(&self, service: Arc<S>) -> Result<Undo, String> {
        self.0.add(0, S::NAME, Arc::new(service))
    }

    pub fn get<S: Service + ?Sized>(&self) -> Result<Arc<S>, String> {
        if let Some(any) = self.0.get(S::NAME)
            && let Some(service) = any.downcast_ref::<Arc<S>>()
        {
            return Ok(Arc::clone(service));
        }
        Err(format!("No plugin provides the service `{}`. Tell the user.", S::NAME))
    }

    pub fn has(&self, name: &str) -> bool {
        self.0.get(name).is_some()
    }
}
