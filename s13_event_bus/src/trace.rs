//! `--debug`: every request and event, on standard error.

use serde_json::json;

use crate::agent::Agent;
use crate::bus::{Bus, Notice};
use crate::ui;

pub fn install(bus: &Bus) -> Result<(), String> {
    bus.observers.add(10, "trace", Box::new(trace))?;
    Ok(())
}

fn trace(agent: &Agent, notice: &Notice) {
    match notice {
        _ if !agent.harness.options.debug => {}
        Notice::Logged(event) => {
            ui::note(&format!("event {}: {}", agent.session.events().len(), json!(event)));
        }
        Notice::Sending(body) => ui::note(&format!("request: {body}")),
        Notice::Streamed(_) => {}
    }
}
