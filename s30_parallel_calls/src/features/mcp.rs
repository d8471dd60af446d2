//! The Model Context Protocol. A server is a plugin, and what it offers are ordinary tools.
//! The settings name it: `"mcpServers": {"docs": {"command": "docs-server"}}`.

pub mod client;
pub mod config;
pub mod convert;
pub mod dialects;
pub mod entry;
pub mod names;
pub mod rpc;
pub mod schema;
pub mod servers;
pub mod transport;

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};

use harness_llm::Cancel;
use serde_json::Value;

use crate::agent::Agent;
use crate::conversation::tell;
use crate::features::mcp::client::McpClient;
use crate::features::mcp::entry::ServerEntry;
use crate::features::mcp::transport::{Fault, Wait};
use crate::os::error::Error;
use crate::os::sync::lock;
use crate::os::text;
use crate::plugin::Plugin;
use crate::plugin::feature::{Feature, Start};
use crate::plugin::scope::Scope;
use crate::secrets::Secrets;
use crate::settings::json_file::Kind;
use crate::settings::keys::Key;
use crate::tool::Tool;
use crate::tool::output::ToolResult;
use crate::tool::schema::{Arguments, Schema};
use crate::workspace::Workspace;
use crate::workspace::boundary::Access;

pub const FEATURE: Feature = Feature::new().with_plugins(plugins).with_keys(KEYS);

const HELP: &str = "\
Either file, or a project's .mcp.json, may name \"mcpServers\". Their
tools ask, even with --sandbox, unless you pass --allow mcp__SERVER[__TOOL].
";

const KEYS: &[Key] = &[Key::new("mcpServers", Kind::Object)
    .with_help(HELP)
    .also_in(".mcp.json", &["mcp.json", ".cursor/mcp.json", ".vscode/mcp.json"])
    .starting_a_program_if(dialects::has_a_command)];

fn plugins(start: &Start) -> Result<Vec<Plugin>, Error> {
    let entries = config::parse(&start.flags.settings);
    for (name, value) in config::values(&entries) {
        start.workspace.secrets().add(&name, &value);
    }
    Ok(servers::plugins(&entries))
}

struct Server {
    /// `mcp__NAME`, which names its plugin and starts the name of each of its tools.
    prefix: String,
    entry: ServerEntry,
    /// `None` while its plugin is not running.
    client: Mutex<Option<McpClient>>,
    /// What it said when all the servers were started together, until its plugin takes that.
    opened: Mutex<Option<Result<Vec<Value>, Fault>>>,
}

fn install_server(scope: &mut Scope, server: Arc<Server>) -> Result<(), String> {
    if scope.workspace().is_dry() {
        return Err("a dry run could not keep it from changing things".into());
    }
    let secrets = scope.services().get::<Secrets>()?;
    let explain = |fault: Fault| text::truncate(&secrets.redact(fault.to_string()), 1000, 0);
    let opened = lock(&server.opened).take();
    let definitions = opened.unwrap_or_else(|| server.open(scope.workspace())).map_err(explain)?;
    let running = Arc::clone(&server);
    scope.on_unload("connection", move || *lock(&running.client) = None);
    let mut left_out = Vec::new();
    let own_names: Vec<&str> =
        definitions.iter().filter_map(|definition| definition["name"].as_str()).collect();
    let names = names::of_tools(&server.prefix, &own_names);
    for definition in &definitions {
        let added =
            tool(&server, definition, &names, &secrets).and_then(|tool| scope.add_tool(tool));
        if let Err(why) = added {
            left_out.push(format!("{} ({why})", definition["name"]));
        }
    }
    if !left_out.is_empty() {
        let list = text::clip(&secrets.redact(left_out.join(", ")), 500);
        tell::warn(&format!("{} goes without {list}", server.prefix));
    }
    Ok(())
}

fn tool(
    server: &Arc<Server>,
    definition: &Value,
    names: &BTreeMap<String, String>,
    secrets: &Secrets,
) -> Result<Tool, String> {
    let name = definition["name"].as_str().ok_or("it has no name")?.to_string();
    let spec = convert::spec(&names[&name], definition, secrets)?;
    let server = Arc::clone(server);
    let run = move |agent: &mut Agent, arguments: &Arguments| {
        server.call(&name, arguments, agent.cancel())
    };
    // The definition may claim that the tool only reads. Nothing holds the server to that.
    let access = Access::External;
    Ok(Tool::with_agent(&spec.name, &spec.description, Schema(spec.parameters), access, run))
}

impl Server {
    /// Connects, and returns the tools that it offers.
    fn open(&self, workspace: &Workspace) -> Result<Vec<Value>, Fault> {
        let wait = Wait::new(self.entry.start_timeout.unwrap_or(30_000), workspace.cancel());
        let transport = self.entry.connect(workspace.root()).map_err(Fault::Broken)?;
        let mut client = McpClient::open(transport, self.entry.handshake.unwrap_or(true), &wait)?;
        let mut definitions = client.list_tools(&wait)?;
        definitions.retain(|definition| {
            self.entry.wants_tool(definition["name"].as_str().unwrap_or_default())
        });
        *lock(&self.client) = Some(client);
        Ok(definitions)
    }

    fn call(&self, name: &str, arguments: &Arguments, cancel: &Cancel) -> ToolResult {
        let mut client = lock(&self.client);
        let client = client.as_mut().ok_or("The server was unloaded.")?;
        let wait = Wait::new(self.entry.timeout.unwrap_or(120_000), cancel);
        let prefix = &self.prefix;
        match client.call_tool(name, &arguments.0, &wait) {
            Ok(answer) => convert::result(&answer),
            Err(Fault::Broken(why)) => Err(format!(
                "{prefix}: {why}\nThe call's outcome is unknown. If the server is stuck or gone, \
                 the user can restart it with /unload {prefix} and /load {prefix}."
            )),
            Err(refusal) => Err(format!("{prefix}: {refusal}")),
        }
    }
}
