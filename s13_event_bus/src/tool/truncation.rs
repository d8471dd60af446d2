//! The middleware that cuts each result down to size.

use std::sync::Arc;

use crate::agent::bus::CallMiddleware;
use crate::agent::registry::Registry;
use crate::plugin::order;
use crate::tool::output;

pub fn install(registry: &mut Registry) -> Result<(), String> {
    let truncate: CallMiddleware =
        Arc::new(|agent, _, next| output::truncate(next(agent), output::limit(agent.workspace())));
    registry.bus.call.add(order::TRUNCATION, "truncation", truncate)?;
    Ok(())
}
