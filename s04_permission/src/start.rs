//! Puts the agent together, and hands each part only the options that it uses.

use crate::agent::Agent;
use crate::agent::registry::Registry;
use crate::builtin::{bash, files, search};
use crate::cli::{Options, rules};
use crate::permission::Permissions;
use crate::permission::approval::Approver;
use crate::permission::secrets::{self, Secrets};
use crate::plumbing::client::Client;
use crate::plumbing::error::Error;
use crate::workspace::Workspace;

pub fn agent(options: &Options, client: Client, approver: Approver) -> Result<Agent, Error> {
    let hidden = secrets::hidden_names(&options.policy);
    let workspace = Workspace::open(&options.cwd, hidden)?;
    let permissions = Permissions::new(options.policy.clone(), approver);
    let secrets = Secrets::gather(&workspace);
    let registry = registry().map_err(Error::Fatal)?;
    rules::check_tool_names(&options.policy.rules, &registry.specs())?;
    Ok(Agent::new(client, options.config, workspace, registry, permissions, secrets))
}

fn registry() -> Result<Registry, String> {
    let mut registry = Registry::default();
    bash::install(&mut registry)?;
    files::install_read(&mut registry)?;
    files::install_edit(&mut registry)?;
    search::install(&mut registry)?;
    Ok(registry)
}
