//! One entry of `mcpServers`: how to reach a server, and what it may be given.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::Deserialize;

use crate::plumbing::transport::Transport;
use crate::plumbing::transport::http::Http;
use crate::plumbing::transport::stdio::Pipes;
use crate::plumbing::{launcher, sensitive, variables};

#[derive(Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct ServerEntry {
    #[serde(rename = "type")]
    kind: Option<String>,
    command: Option<String>,
    args: Vec<String>,
    pub env: BTreeMap<String, String>,
    url: Option<String>,
    pub headers: BTreeMap<String, String>,
    /// False for a server that is known to speak the revision without one.
    pub handshake: Option<bool>,
    /// For a call, and for the start. Both are in milliseconds.
    pub timeout: Option<u32>,
    pub start_timeout: Option<u32>,
    /// Where `npx` starts for an entry of the user's own, since nobody has trusted the workspace.
    #[serde(skip)]
    pub safe_folder: Option<PathBuf>,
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
        let (path, arguments) = (variables::expand(program)?, variables::expand_each(&self.args)?);
        let mut command = launcher::command(&path, &arguments, root, self.safe_folder.as_deref())?;
        // It gets a secret only if its own entry names it.
        for name in sensitive::variable_names() {
            command.env_remove(name);
        }
        command.envs(variables::expand_values(&self.env)?);
        Pipes::start(command).map_err(|error| format!("`{program}` cannot be started: {error}"))
    }
}
