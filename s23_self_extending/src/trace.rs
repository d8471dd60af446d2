//! `--debug`: every request and event, on standard error.

use serde_json::json;

use crate::agent::Agent;
use crate::bus::Notice;
use crate::scope::Scope;
use crate::ui;

pub fn install(scope: &mut Scope) -> Result<(), String> {
    scope.observe(10, Box::new(trace))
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
