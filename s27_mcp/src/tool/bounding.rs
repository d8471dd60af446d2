//! The middleware that cuts each result down to size.

use std::sync::Arc;

use crate::agent::bus::CallMiddleware;
use crate::plugin::order;
use crate::plugin::scope::Scope;
use crate::tool::output;

pub fn install(scope: &mut Scope) -> Result<(), String> {
    let bound: CallMiddleware =
        Arc::new(|agent, _, next| output::bound(next(agent), output::limit(agent.workspace())));
    scope.around_call(order::BOUNDING, bound)
}
