//! The `mcp` plugin. It loads the plugin of each server, and has the command that lists them.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};
use std::thread;

use serde_json::json;

use crate::agent::Agent;
use crate::conversation::tell;
use crate::features::mcp::entry::ServerEntry;
use crate::features::mcp::{self, Server, names};
use crate::features::permission::policy;
use crate::os::sync::lock;
use crate::plugin::scope::Scope;
use crate::plugin::service::Service;
use crate::plugin::{Plugin, command};
use crate::session::usage;
use crate::workspace::Workspace;

struct Servers(Vec<Arc<Server>>);

impl Service for Servers {
    const NAME: &'static str = "mcp";
}

pub fn plugins(entries: &BTreeMap<String, ServerEntry>) -> Vec<Plugin> {
    let mut servers = Vec::new();
    let own_names: Vec<&str> = entries.keys().map(String::as_str).collect();
    for (name, prefix) in names::of_servers(&own_names) {
        let entry = entries[&name].clone();
        servers.push(Arc::new(Server {
            prefix,
            entry,
            client: Mutex::default(),
            opened: Mutex::default(),
        }));
    }
    let mut plugins: Vec<Plugin> = servers.iter().map(plugin_for).collect();
    plugins.push(Plugin::with("mcp", Arc::new(Servers(servers)), install).providing("mcp"));
    plugins
}

/// No profile loads it. `install` does, so that a server that fails is only a warning.
fn plugin_for(server: &Arc<Server>) -> Plugin {
    Plugin::with(&server.prefix, Arc::clone(server), mcp::install_server)
        .loaded_if(false)
        .needing("mcp")
        .needing("secrets")
}

fn install(scope: &mut Scope, servers: Arc<Servers>) -> Result<(), String> {
    scope.provide(Arc::clone(&servers))?;
    let mut absent = servers.0.clone();
    absent.retain(|server| !scope.plugins().has(&server.prefix));
    if !scope.workspace().is_dry() {
        open_together(&absent, scope.workspace());
    }

    /// The start then takes as long as the slowest server, and not as long as all of them.
    fn open_together(servers: &[Arc<Server>], workspace: &Workspace) {
        thread::scope(|threads| {
            for server in servers {
                tell::note(&format!("starting {}", server.prefix));
                threads.spawn(move || *lock(&server.opened) = Some(server.open(workspace)));
            }
        });
    }
    for server in &absent {
        // Its setup runs once this one has ended, so its failure is only a warning.
        scope.plugins().load(plugin_for(server))?;
    }
    let help = "list the MCP servers, and what their tools cost";
    scope.add_command(
        "mcp",
        help,
        command::without_words(move |agent, _| {
            if servers.0.is_empty() {
                tell::line("no MCP servers; name them under \"mcpServers\" in your settings");
            }
            for server in &servers.0 {
                tell::line(&format!("{}: {}", server.prefix, describe(server, agent)));
            }
            Ok(())
        }),
    )
}

fn describe(server: &Server, agent: &Agent) -> String {
    let state = match &*lock(&server.client) {
        None => return "not running; see /plugins".into(),
        Some(client) if client.connection.transport.has_ended() => "stopped".into(),
        Some(client) => format!("revision {}", client.version),
    };
    let mut rows = String::new();
    let mut total = 0;
    for spec in agent.tool_specs() {
        if policy::server_of(&spec.name) == Some(&server.prefix) {
            let tokens = json!(spec).to_string().len() / usage::BYTES_PER_TOKEN;
            rows += &format!("\n{tokens:>7}  {}", spec.name);
            total += tokens;
        }
    }
    format!("{state}, about {total} tokens in every request{rows}")
}
