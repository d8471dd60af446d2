//! Puts the agent together, and hands each part only the options that it uses.

use std::sync::Arc;

use crate::agent::Agent;
use crate::agent::harness::Harness;
use crate::agent::registry::Registry;
use crate::cli::{Options, rules};
use crate::permission::approval::Approver;
use crate::permission::{Permissions, secrets};
use crate::plugin::manager::Plugins;
use crate::plumbing::client::Client;
use crate::plumbing::error::Error;
use crate::profile;
use crate::session::Session;
use crate::workspace::Workspace;

pub fn agent(options: &Options, client: Client, approver: Approver) -> Result<Agent, Error> {
    if options.max_cost.is_some() && client.prices().is_none() {
        let remedy = "set LLM_PRICES to input,cached,output in dollars per million tokens";
        return Err(Error::Usage(format!("--max-cost needs the model's prices; {remedy}")));
    }
    let hidden = secrets::hidden_names(&options.policy);
    let registry = Registry::default();
    let mut workspace = Workspace::open(&options.cwd, hidden, registry.services.clone())?;
    workspace.keep_private(vec![options.user_folder.clone()]);
    let permissions = Permissions::new(options.policy.clone(), approver);
    let plugins = Plugins::new(&registry, &workspace);
    for plugin in profile::plugins(options, permissions)? {
        plugins.load(plugin).map_err(Error::Fatal)?;
    }
    rules::check_tool_names(&options.policy.rules, &registry.specs())?;
    let session = if options.only_reports() {
        Session::unsaved(&options.session, &options.store())?
    } else {
        Session::open(&options.session, &options.store())?
    };
    workspace.guard_log(session.path());
    let harness = Harness::new(client, options.config, registry, plugins);
    let mut agent = Agent::new(Arc::new(harness), None, workspace, session);
    agent.open()?;
    Ok(agent)
}
