//! The tools with which the model inspects the harness, and mounts plugins of its own.

use std::collections::BTreeSet;

use crate::agent::Agent;
use crate::error::Error;
use crate::event::Event;
use crate::harness::Harness;
use crate::manifest::Manifest;
use crate::output::ToolResult;
use crate::policy::Rule;
use crate::profile;
use crate::role::Role;
use crate::schema::{Arguments, Schema};
use crate::scope::Scope;
use crate::sync::lock;
use crate::tool::{Access, Tool};

const MAX_MOUNTS: usize = 16;

pub fn install(scope: &mut Scope) -> Result<(), String> {
    let description = "Lists the harness's plugins, with their tools and services.";
    scope.tool(Tool::with_agent(
        "harness_inspect",
        description,
        Schema::object(),
        Access::Looks,
        inspect,
    ))?;

    let description = "Gives yourself new tools, each a shell command, until this process ends.";
    let tool =
        Tool::with_agent("harness_mount", description, Manifest::schema(), Access::Changes, mount);
    scope.tool(tool.previewed_by(|_, arguments| {
        Ok(Manifest::parse(arguments).map_err(refusal)?.describe())
    }))?;

    let description = "Removes a plugin that you mounted.";
    let parameters = Schema::object().required("name", Schema::text("The plugin"));
    let tool =
        Tool::with_agent("harness_unmount", description, parameters, Access::Changes, unmount);
    scope
        .tool(tool.previewed_by(|_, arguments| Ok(format!("plugin {}", arguments.text("name")))))?;
    scope.on_open(70, Box::new(report_gone))
}

fn inspect(agent: &mut Agent, _: &Arguments) -> ToolResult {
    let (plugins, mounts) = (agent.harness.plugins.describe(), mounts(&agent.harness));
    let mounts = if mounts.is_empty() { "nothing".into() } else { mounts.join(", ") };
    Ok(format!("{plugins}\nMounted by you: {mounts}").into())
}

fn mount(agent: &mut Agent, arguments: &Arguments) -> ToolResult {
    let manifest = Manifest::parse(arguments).map_err(refusal)?;
    check_room(&agent.harness, &manifest).map_err(refusal)?;
    let name = manifest.name.clone();
    agent.record(Event::PluginMount(Box::new(manifest.clone())))?;
    if let Err(error) = agent.harness.load(manifest.into_plugin()) {
        agent.harness.unload(&name)?;
        agent.record(Event::PluginError { name, error: error.clone() })?;
        return Err(refusal(error));
    }
    Ok(format!("Mounted `{name}`: {}.", agent.harness.plugins.describe_one(&name)).into())
}

/// A mount adds, and never replaces.
fn check_room(harness: &Harness, manifest: &Manifest) -> Result<(), String> {
    let name = &manifest.name;
    if harness.plugins.has(name) || profile::catalog().iter().any(|plugin| plugin.name == *name) {
        return Err(format!("there is a plugin `{name}` already"));
    }
    let services: BTreeSet<String> =
        profile::catalog().into_iter().flat_map(|plugin| plugin.provides).collect();
    if let Some(need) = manifest.requires.iter().flatten().find(|need| !services.contains(*need)) {
        return Err(format!("`{need}` is not a service; `requires` can name {services:?}"));
    }
    if mounts(harness).len() >= MAX_MOUNTS {
        return Err(format!("{MAX_MOUNTS} plugins are mounted, so one must go first"));
    }
    // Nor may it take the name of an absent tool, and with it an `--allow` or a place in a role.
    let is_taken = |name: &String| {
        harness.tools.get(name).is_some()
            || Role::named("editor").tools.contains(&name.as_str())
            || harness.options.allow.contains(&Rule::Tool(name.clone()))
    };
    match manifest.tools.iter().find(|tool| is_taken(&tool.name)) {
        Some(tool) => Err(format!("there is a tool `{}` already", tool.name)),
        None => Ok(()),
    }
}

fn unmount(agent: &mut Agent, arguments: &Arguments) -> ToolResult {
    let name = arguments.text("name").to_string();
    if !mounts(&agent.harness).contains(&name) {
        return Err(format!("You have not mounted `{name}`, so it stays. See harness_inspect."));
    }
    agent.record(Event::PluginUnload { name: name.clone() })?;
    agent.harness.unload(&name)?;
    Ok(format!("Unmounted `{name}`.").into())
}

fn mounts(harness: &Harness) -> Vec<String> {
    let entries = lock(&harness.plugins.0);
    let mounted = entries.list.iter().filter(|entry| entry.wanted && entry.plugin.is_mounted);
    mounted.map(|entry| entry.plugin.name.clone()).collect()
}

fn refusal(why: String) -> String {
    format!("Nothing was mounted: {why}. Mend the manifest, and call harness_mount again.")
}

/// A log is history and not authority, so its mounts are not brought back.
fn report_gone(agent: &mut Agent) -> Result<(), Error> {
    let mut open = BTreeSet::new();
    for event in agent.session.events() {
        match event {
            Event::PluginMount(manifest) => _ = open.insert(manifest.name.clone()),
            Event::PluginUnload { name } | Event::PluginError { name, .. } => _ = open.remove(name),
            _ => {}
        }
    }
    for name in open {
        let notice = format!("The plugin `{name}` is gone: a mount ends with its process.");
        agent.record(Event::message("harness", notice))?;
        agent.record(Event::PluginUnload { name })?;
    }
    Ok(())
}
