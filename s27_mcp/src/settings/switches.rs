//! `/model` and `/plan` change a setting for the rest of the process, and save nothing.

use std::collections::BTreeMap;
use std::sync::Arc;

use crate::agent::Agent;
use crate::plugin::command::CommandHandler;
use crate::plugin::scope::Scope;
use crate::plumbing::client::Client;
use crate::plumbing::error::Error;
use crate::plumbing::ui;

pub fn install(scope: &mut Scope, env: BTreeMap<String, String>) -> Result<(), String> {
    let model: CommandHandler = Arc::new(move |agent, name| model(agent, name, &env));
    scope.add_command("model", "show the model, or change it: /model NAME", model)?;
    scope.add_command("plan", "turn plan mode on or off", Arc::new(plan))
}

/// The next request's header differs from the last one, and so the change is logged.
fn model(agent: &Agent, name: &str, env: &BTreeMap<String, String>) -> Result<(), Error> {
    if name.is_empty() {
        ui::line(&format!("model: {}", agent.header().model.name));
    } else if name.contains(char::is_whitespace) {
        ui::warn("a model's name is one word, so nothing was changed");
    } else {
        agent.switch_client(Client::connect(Some(name), env)?);
    }
    Ok(())
}

fn plan(agent: &mut Agent, word: &str) -> Result<(), Error> {
    if !word.is_empty() {
        return Err(Error::Usage("type /plan alone, and your request on the next line".into()));
    }
    let is_plan = !agent.config().is_plan;
    agent.set_plan(is_plan);
    ui::line(if is_plan { "plan mode is on: the agent can only look" } else { "plan mode is off" });
    Ok(())
}
