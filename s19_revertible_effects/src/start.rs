//! Puts the agent together, and hands each part only the options that it uses.

use std::sync::Arc;

use crate::agent::Agent;
use crate::agent::client::Client;
use crate::agent::harness::Harness;
use crate::agent::registry::Registry;
use crate::cli::Options;
use crate::features::permission::approval::Approver;
use crate::features::permission::{Permissions, rules};
use crate::os::error::Error;
use crate::plugin::feature::Start;
use crate::plugin::manager::Plugins;
use crate::session::Session;
use crate::workspace::Workspace;
use crate::{profile, secrets};

pub fn agent(options: &Options, client: Client, approver: Approver) -> Result<Agent, Error> {
    let hidden = secrets::hidden_names(&options.policy.variables());
    let registry = Registry::default();
    let mut workspace = Workspace::open(&options.cwd, hidden, registry.services.clone())?;
    workspace.keep_private(vec![options.user_folder.clone()]);
    let permissions = Permissions::new(options.policy.clone(), approver);
    let start = Start {
        config: &options.config,
        flags: &options.flags,
        log: options.session.named_log(),
        client: &client,
    };
    let mut plugins = Plugins::new(&registry, &workspace);
    plugins.catalog = profile::catalog(profile::base(permissions), &start)?;
    for plugin in profile::choose(options, &plugins.catalog) {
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
