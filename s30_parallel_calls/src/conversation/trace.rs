//! `--debug`: every event, on standard error.

use serde_json::json;

use crate::agent::Agent;
use crate::agent::bus::Activity;
use crate::os::ui;
use crate::plugin::order;
use crate::plugin::scope::Scope;

pub fn install(scope: &mut Scope) -> Result<(), String> {
    scope.observe(order::TRACE, trace)
}

fn trace(agent: &Agent, activity: &Activity) {
    if let Activity::Logged(event) = activity
        && ui::style().is_debug
    {
        ui::note(&format!("event {}: {}", agent.events().len(), json!(event)));
    }
}
