//! Puts the agent together, and hands each part only the options that it uses.

use std::ffi::OsString;

use harness_llm::SECRET_NAMES;

use crate::agent::Agent;
use crate::agent::client::Client;
use crate::cli::Options;
use crate::os::error::Error;
use crate::workspace::Workspace;

pub fn agent(options: &Options, client: Client) -> Result<Agent, Error> {
    let workspace = Workspace::open(&options.cwd, SECRET_NAMES.map(OsString::from).into())?;
    Ok(Agent::new(client, options.config, workspace))
}
