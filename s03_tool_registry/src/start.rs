//! Puts the agent together, and hands each part only the options that it uses.

use std::ffi::OsString;

use harness_llm::SECRET_NAMES;

use crate::agent::Agent;
use crate::agent::client::Client;
use crate::agent::registry::Registry;
use crate::cli::Options;
use crate::features::{bash, files, search};
use crate::os::error::Error;
use crate::workspace::Workspace;

pub fn agent(options: &Options, client: Client) -> Result<Agent, Error> {
    let workspace = Workspace::open(&options.cwd, SECRET_NAMES.map(OsString::from).into())?;
    let registry = registry().map_err(Error::Fatal)?;
    Ok(Agent::new(client, options.config, workspace, registry))
}

fn registry() -> Result<Registry, String> {
    let mut registry = Registry::default();
    bash::install(&mut registry)?;
    files::install_read(&mut registry)?;
    files::install_write_and_edit(&mut registry)?;
    search::install(&mut registry)?;
    Ok(registry)
}
