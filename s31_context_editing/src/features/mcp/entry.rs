//! One entry of `mcpServers`: how to reach a server, and what it may be given.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde::Deserialize;

use crate::features::mcp::transport::Transport;
use crate::features::mcp::transport::http::Http;
use crate::features::mcp::transport::stdio::Pipes;
use crate::secrets::finder;
use crate::settings::variables;

#[derive(Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct ServerEntry {
    #[serde(rename = "type")]
    kind: Option<String>,
    command: Option<String>,
    pub args: Vec<String>,
    pub env: BTreeMap<String, String>,
    cwd: Option<String>,
    pub url: Option<String>,
    pub headers: BTreeMap<String, String>,
    /// False for a server that is known to speak the revision without one.
    pub handshake: Option<bool>,
    /// For a call, and for the start. Both are in milliseconds.
    pub timeout: Option<u32>,
    pub start_timeout: Option<u32>,
    disabled: bool,
    enabled: Option<bool>,
    /// By the server's own names for them.
    include_tools: Option<Vec<String>>,
    exclude_tools: Vec<String>,
    /// Where it starts, if that is above the workspace.
    #[serde(skip)]
    pub base: Option<PathBuf>,
}

impl ServerEntry {
    pub fn is_off(&self) -> bool {
        self.disabled || self.enabled == Some(false)
    }

    pub fn wants_tool(&self, name: &str) -> bool {
        let fits = |listed: &String| {
            listed == name || listed.strip_suffix('*').is_some_and(|start| name.starts_with(start))
        };
        self.include_tools.as_ref().is_none_or(|listed| listed.iter().any(fits))
            && !self.exclude_tools.iter().any(fits)
    }
    pub fn connect(&self, root: &Path) -> Result<Box<dyn Transport>, String> {
        match (self.kind.as_deref(), &self.command, &self.url) {
            (None | Some("stdio" | "local"), Some(program), None) => {
                Ok(Box::new(self.start(program, root)?))
            }
            (
                None
                | Some("http" | "streamable-http" | "streamableHttp" | "streamable_http" | "remote"),
                None,
                Some(url),
            ) => {
                let headers = variables::expand_values(&self.headers)?;
                Ok(Box::new(Http::new(&variables::expand(url)?, headers)?))
            }
            _ => Err("it needs a `command` with the type `stdio`, or a `url` with the type `http`"
                .into()),
        }
    }

    fn start(&self, program: &str, root: &Path) -> Result<Pipes, String> {
        let project = self.base.as_deref().unwrap_or(root);
        let expand = |text: &str| {
            variables::expand(&text.replace("${workspaceFolder}", &project.to_string_lossy()))
        };
        let folder = project.join(expand(self.cwd.as_deref().unwrap_or_default())?);
        if !folder.is_dir() {
            return Err(format!("its `cwd`, {}, is not a folder", folder.display()));
        }
        let path = expand(program)?;
        let path = if path.contains('/') { folder.join(path) } else { path.into() };
        let mut command = Command::new(path);
        command.current_dir(folder);
        for argument in &self.args {
            command.arg(expand(argument)?);
        }
        // It gets a secret only if its own entry names it.
        for name in finder::variable_names() {
            command.env_remove(name);
        }
        command.envs(variables::expand_values(&self.env)?);
        Pipes::start(command).map_err(|error| format!("`{program}` cannot be started: {error}"))
    }
}
