//! `/load` and `/unload`: the person changes the harness while it runs.

use crate::agent::Agent;
use crate::conversation::tell;
use crate::os::error::Error;
use crate::plugin::feature::{Feature, Start};
use crate::plugin::scope::Scope;
use crate::plugin::{Loading, Plugin};
use crate::session::event::Event;

pub const FEATURE: Feature = Feature::new().with_plugins(plugins);

fn plugins(_: &Start) -> Result<Vec<Plugin>, Error> {
    Ok(vec![Plugin::new("loader", install).loaded_if(true).required()])
}

pub fn install(scope: &mut Scope) -> Result<(), String> {
    scope.add_command("load", "load a plugin by name", load)?;
    scope.add_command("unload", "unload a plugin, and undo what it set up", unload)
}

/// The catalog, without what the plugins of the start have forbidden.
fn loadable(catalog: &[Plugin]) -> Vec<Plugin> {
    let at_start = catalog.iter().filter(|plugin| plugin.loading == Loading::Always);
    let forbidden: Vec<&str> = at_start.flat_map(|plugin| plugin.forbids).copied().collect();
    catalog.iter().filter(|plugin| !forbidden.contains(&plugin.name.as_str())).cloned().collect()
}

fn load(agent: &mut Agent, name: &str) -> Result<(), Error> {
    let loadable = loadable(&agent.plugins().catalog);
    let Some(plugin) = loadable.iter().find(|plugin| plugin.name == name) else {
        let mut names: Vec<&str> = loadable.iter().map(|plugin| plugin.name.as_str()).collect();
        names.retain(|name| !agent.plugins().has(name));
        tell::warn(&format!("/load takes one of: {}", names.join(", ")));
        return Ok(());
    };
    agent.record(Event::PluginLoad { name: name.into() })?;
    match agent.plugins().load(plugin.clone()) {
        Ok(()) => tell::line(&format!("[loaded {name}]")),
        Err(error) => report_failure(agent, name, error)?,
    }
    Ok(())
}

fn unload(agent: &mut Agent, name: &str) -> Result<(), Error> {
    agent.record(Event::PluginUnload { name: name.into() })?;
    match agent.plugins().unload(name) {
        Ok(()) => tell::line(&format!("[unloaded {name}]")),
        Err(error) => report_failure(agent, name, error)?,
    }
    Ok(())
}

fn report_failure(agent: &mut Agent, name: &str, error: String) -> Result<(), Error> {
    tell::warn(&format!("{error}; /plugins lists what is loaded"));
    agent.record(Event::PluginError { name: name.into(), error })
}
