//! The tools with which the model inspects the harness, and mounts plugins of its own.

pub mod manifest;

use std::collections::BTreeSet;
use std::sync::Arc;

use crate::agent::Agent;
use crate::features::permission::policy::Policy;
use crate::features::permission::rules;
use crate::features::subagent::roles;
use crate::os::error::Error;
use crate::plugin::feature::{Feature, Start};
use crate::plugin::scope::Scope;
use crate::plugin::{Plugin, order};
use crate::session::event::Event;
use crate::session::records::{CommandTool, Manifest, Source};
use crate::session::recovery;
use crate::tool::output::ToolResult;
use crate::tool::schema::{Arguments, Schema};
use crate::tool::{self, Tool};
use crate::workspace::Workspace;
use crate::workspace::boundary::Access;

pub const FEATURE: Feature = Feature::new().with_plugins(plugins);

fn plugins(start: &Start) -> Result<Vec<Plugin>, Error> {
    let reserved = Reserved { policy: rules::policy(start.flags)?, role_tools: roles::all_tools() };
    Ok(vec![Plugin::with("self-extend", Arc::new(reserved), install)])
}

const MAX_MOUNTS: usize = 16;

/// What a mount must not pass itself off as, even while that is not loaded.
pub struct Reserved {
    pub policy: Policy,
    pub role_tools: Vec<&'static str>,
}

pub fn install(scope: &mut Scope, reserved: Arc<Reserved>) -> Result<(), String> {
    let description = "Lists the harness's plugins, with their tools and services.";
    let schema = Schema::object();
    scope.add_tool(Tool::with_agent(
        "harness_inspect",
        description,
        schema,
        Access::Looks,
        inspect,
    ))?;

    let description = "Gives yourself new tools, each a shell command, until this process ends.";
    let run = tool::method(&reserved, mount);
    let tool =
        Tool::with_agent("harness_mount", description, manifest::schema(), Access::Changes, run);
    scope.add_tool(tool.previewed_by(preview_mount))?;

    let description = "Removes a plugin that you mounted.";
    let schema = Schema::object().required("name", Schema::text("The plugin"));
    let tool = Tool::with_agent("harness_unmount", description, schema, Access::Changes, unmount);
    scope.add_tool(tool.previewed_by(preview_unmount))?;
    scope.on_open(order::LOST_MOUNTS, report_gone)
}

fn inspect(agent: &mut Agent, _: &Arguments) -> ToolResult {
    let mounts = agent.plugins().mounted();
    let mounts = if mounts.is_empty() { "nothing".into() } else { mounts.join(", ") };
    Ok(format!("{}\nMounted by you: {mounts}", agent.plugins().describe()).into())
}

fn mount(reserved: &Reserved, agent: &mut Agent, arguments: &Arguments) -> ToolResult {
    let manifest = manifest::parse(arguments).map_err(refusal)?;
    check_room(reserved, agent, &manifest).map_err(refusal)?;
    let name = manifest.name.clone();
    let event = Event::PluginMount(Box::new(manifest.clone()));
    agent.record(event)?;
    if let Err(why) = agent.plugins().load(manifest::into_plugin(manifest)) {
        agent.plugins().unload(&name)?;
        let event = Event::PluginError { name, error: why.clone() };
        agent.record(event)?;
        return Err(refusal(why));
    }
    Ok(format!("Mounted `{name}`: {}.", agent.plugins().describe_one(&name)).into())
}

/// A mount adds, and never replaces.
fn check_room(reserved: &Reserved, agent: &Agent, manifest: &Manifest) -> Result<(), String> {
    let name = &manifest.name;
    if agent.plugins().has(name)
        || agent.plugins().catalog.iter().any(|plugin| plugin.name == *name)
    {
        return Err(format!("there is a plugin `{name}` already"));
    }
    let services: BTreeSet<&String> =
        agent.plugins().catalog.iter().flat_map(|plugin| &plugin.provides).collect();
    for need in manifest.requires.as_deref().unwrap_or_default() {
        if !services.contains(need) {
            return Err(format!("`{need}` is not a service; `requires` can name {services:?}"));
        }
    }
    if agent.plugins().mounted().len() >= MAX_MOUNTS {
        return Err(format!("{MAX_MOUNTS} plugins are mounted, so one must go first"));
    }
    for CommandTool { name, .. } in &manifest.tools {
        // Keep the names of absent tools free, or a new tool would get their `--allow` or role.
        let is_reserved =
            reserved.policy.allows_tool(name) || reserved.role_tools.contains(&name.as_str());
        if is_reserved || agent.tool(name).is_some() {
            return Err(format!("there is a tool `{name}` already"));
        }
    }
    Ok(())
}

fn refusal(why: String) -> String {
    format!("Nothing was mounted: {why}. Fix the manifest, and call harness_mount again.")
}

fn unmount(agent: &mut Agent, arguments: &Arguments) -> ToolResult {
    let name = arguments.text("name").to_string();
    if !agent.plugins().mounted().contains(&name) {
        return Err(format!("You have not mounted `{name}`, so it stays. See harness_inspect."));
    }
    agent.record(Event::PluginUnload { name: name.clone() })?;
    agent.plugins().unload(&name)?;
    Ok(format!("Unmounted `{name}`.").into())
}

fn preview_mount(_: &Workspace, arguments: &Arguments) -> Result<String, String> {
    let manifest = manifest::parse(arguments).map_err(refusal)?;
    Ok(manifest::describe(&manifest))
}

fn preview_unmount(_: &Workspace, arguments: &Arguments) -> Result<String, String> {
    Ok(format!("plugin {}", arguments.text("name")))
}

/// A log is history and not authority, so its mounts are not brought back.
fn report_gone(agent: &mut Agent) -> Result<(), Error> {
    for start in recovery::still_open(agent.events()) {
        let Event::PluginMount(manifest) = start else { continue };
        let name = manifest.name;
        let notice = format!("The plugin `{name}` is gone: a mount ends with its process.");
        agent.record(Event::message(Source::Harness, &notice))?;
        agent.record(Event::PluginUnload { name })?;
    }
    Ok(())
}
