//! One entry of `mcpServers`: how to reach a server, and what it may be given.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde::Deserialize;

use crate::features::mcp::transport::Transport;
use crate::features::mcp::transport::http::Http;
use crate::features::mcp::transport::stdio::Pipes;
use crate::features::mcp::variables;
use crate::secrets::finder;

#[derive(Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct ServerEntry {
    #[serde(rename = "type")]
    kind: Option<String>,
    command: Option<String>,
    pub args: Vec<String>,
    pub env: BTreeMap<String, String>,
    pub url: Option<String>,
    pub headers: BTreeMap<String, String>,
    /// False for a server that is known to speak the revision without one.
    pub handshake: Option<bool>,
    /// For a call, and for the start. Both are in milliseconds.
    pub timeout: Option<u32>,
    pub start_timeout: Option<u32>,
    /// Where it starts, if that is above the workspace.
    #[serde(skip)]
    pub base: Option<PathBuf>,
}

impl ServerEntry {
    pub fn connect(&self, root: &Path) -> Result<Box<dyn Transport>, String> {
        match (self.kind.as_deref(), &self.command, &self.url) {
            (None | Some("stdio"), Some(program), None) => Ok(Box::new(self.start(program, root)?)),
            (None | Some("http" | "streamable-http"), None, Some(url)) => {
                let headers = variables::expand_values(&self.headers)?;
                Ok(Box::new(Http::new(&variables::expand(url)?, headers)?))
            }
            _ => Err("it needs a `command` with the type `stdio`, or a `url` with the type `http`"
                .into()),
        }
    }

    fn start(&self, program: &str, root: &Path) -> Result<Pipes, String> {
        let folder = self.base.as_deref().unwrap_or(root);
        let path = variables::expand(program)?;
        let path = if path.contains('/') { folder.join(path) } else { path.into() };
        let mut command = Command::new(path);
        command.current_dir(folder).args(variables::expand_each(&self.args)?);
        // It gets a secret only if its own entry names it.
        for name in finder::variable_names() {
            command.env_remove(name);
        }
        command.envs(variables::expand_values(&self.env)?);
        Pipes::start(command).map_err(|error| format!("`{program}` cannot be started: {error}"))
    }
}
