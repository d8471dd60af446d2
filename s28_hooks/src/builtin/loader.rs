//! `/load` and `/unload`: the person changes the harness while it runs.

use std::sync::Arc;

use crate::agent::Agent;
use crate::plugin::Plugin;
use crate::plugin::scope::Scope;
use crate::plumbing::error::Error;
use crate::plumbing::ui;
use crate::session::event::Event;

pub fn install(scope: &mut Scope, loadable: Vec<Plugin>) -> Result<(), String> {
    scope.add_command(
        "load",
        "load a plugin by name",
        Arc::new(move |agent, name| load(agent, &loadable, name)),
    )?;
    scope.add_command("unload", "unload a plugin, and undo what it set up", Arc::new(unload))
}

fn load(agent: &mut Agent, loadable: &[Plugin], name: &str) -> Result<(), Error> {
    let Some(plugin) = loadable.iter().find(|plugin| plugin.name == name) else {
        let mut names: Vec<&str> = loadable.iter().map(|plugin| plugin.name.as_str()).collect();
        names.retain(|name| !agent.plugins().has(name));
        ui::warn(&format!("/load takes one of: {}", names.join(", ")));
        return Ok(());
    };
    agent.record(Event::PluginLoad { name: name.into() })?;
    match agent.plugins().load(plugin.clone()) {
        Ok(()) => ui::line(&format!("[loaded {name}]")),
        Err(error) => report_failure(agent, name, error)?,
    }
    Ok(())
}

fn unload(agent: &mut Agent, name: &str) -> Result<(), Error> {
    agent.record(Event::PluginUnload { name: name.into() })?;
    match agent.plugins().unload(name) {
        Ok(()) => ui::line(&format!("[unloaded {name}]")),
        Err(error) => report_failure(agent, name, error)?,
    }
    Ok(())
}

fn report_failure(agent: &mut Agent, name: &str, error: String) -> Result<(), Error> {
    ui::warn(&format!("{error}; /plugins lists what is loaded"));
    agent.record(Event::PluginError { name: name.into(), error })
}
