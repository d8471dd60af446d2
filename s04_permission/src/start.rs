//! Puts the agent together, and hands each part only the options that it uses.

use crate::agent::Agent;
use crate::agent::client::Client;
use crate::agent::registry::Registry;
use crate::cli::Options;
use crate::features::permission::approval::Approver;
use crate::features::permission::{Permissions, rules};
use crate::features::{bash, files, search};
use crate::os::error::Error;
use crate::secrets::{self, Secrets};
use crate::workspace::Workspace;

pub fn agent(options: &Options, client: Client, approver: Approver) -> Result<Agent, Error> {
    let hidden = secrets::hidden_names(&options.policy.variables());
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
    files::install_write_and_edit(&mut registry)?;
    search::install(&mut registry)?;
    Ok(registry)
}
