//! `--debug`: every event, on standard error.

use std::sync::Arc;

use serde_json::json;

use crate::agent::Agent;
use crate::agent::bus::Activity;
use crate::agent::registry::Registry;
use crate::os::ui;
use crate::plugin::order;

pub fn install(registry: &mut Registry) -> Result<(), String> {
    registry.bus.observers.add(order::TRACE, "trace", Arc::new(trace))?;
    Ok(())
}

fn trace(agent: &Agent, activity: &Activity) {
    if let Activity::Logged(event) = activity
        && ui::style().is_debug
    {
        ui::note(&format!("event {}: {}", agent.events().len(), json!(event)));
    }
}
