//! `/load` and `/unload`: the person changes the harness while it runs.

use crate::agent::Agent;
use crate::error::Error;
use crate::event::Event;
use crate::scope::Scope;
use crate::{profile, ui};

pub fn install(scope: &mut Scope) -> Result<(), String> {
    scope.command("load", "load a plugin by name", Box::new(load))?;
    scope.command("unload", "unload a plugin, and undo what it set up", Box::new(unload))
}

fn load(agent: &mut Agent, name: &str) -> Result<(), Error> {
    let mut plugins = profile::loadable(&agent.harness.options);
    let Some(position) = plugins.iter().position(|plugin| plugin.name == name) else {
        plugins.retain(|plugin| !agent.harness.plugins.has(&plugin.name));
        let names: Vec<&str> = plugins.iter().map(|plugin| plugin.name.as_str()).collect();
        ui::warn(&format!("/load takes one of: {}", names.join(", ")));
        return Ok(());
    };
    agent.record(Event::PluginLoad { name: name.into() })?;
    let outcome = agent.harness.load(plugins.swap_remove(position));
    report(agent, name, "loaded", outcome)
}

fn unload(agent: &mut Agent, name: &str) -> Result<(), Error> {
    agent.record(Event::PluginUnload { name: name.into() })?;
    let outcome = agent.harness.unload(name);
    report(agent, name, "unloaded", outcome)
}

fn report(
    agent: &mut Agent,
    name: &str,
    done: &str,
    outcome: Result<(), String>,
) -> Result<(), Error> {
    let Err(error) = outcome else {
        ui::line(&format!("[{done} {name}]"));
        return Ok(());
    };
    ui::warn(&format!("{error}; /plugins lists what is loaded"));
    agent.record(Event::PluginError { name: name.into(), error })
}
