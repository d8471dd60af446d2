//! Puts the agent together, and hands each part only the options that it uses.

use std::sync::Arc;

use crate::agent::Agent;
use crate::agent::harness::Harness;
use crate::agent::registry::Registry;
use crate::cli::{Options, rules};
use crate::context::skills;
use crate::conversation::front_end::FrontEnd;
use crate::conversation::front_end::json::Json;
use crate::conversation::front_end::plain::Plain;
use crate::conversation::front_end::terminal::Terminal;
use crate::permission::approval::Approver;
use crate::permission::{Permissions, secrets};
use crate::plugin::manager::Plugins;
use crate::plumbing::client::Client;
use crate::plumbing::error::Error;
use crate::plumbing::{tty, ui};
use crate::profile;
use crate::session::Session;
use crate::workspace::Workspace;

pub fn client(options: &Options) -> Result<Client, Error> {
    Client::connect(options.model.as_deref(), options.settings.sources.clone())
}

pub fn front_end(options: &Options) -> Arc<dyn FrontEnd> {
    if options.is_json {
        Arc::new(Json::new(ui::data))
    } else if options.is_plain || options.is_quiet || !tty::is_usable() {
        Arc::new(Plain::default())
    } else {
        let history = options.settings.home.as_ref().map(|home| home.folder.join("history"));
        Arc::new(Terminal::new(history))
    }
}

pub fn agent(
    options: &Options,
    client: Client,
    approver: Approver,
    front_end: Arc<dyn FrontEnd>,
) -> Result<Agent, Error> {
    if options.max_cost.is_some() && client.prices().is_none() {
        let remedy = "set LLM_PRICES to input,cached,output in dollars per million tokens";
        return Err(Error::Usage(format!("--max-cost needs the model's prices; {remedy}")));
    }
    let hidden = secrets::hidden_names(&options.policy);
    let registry = Registry::default();
    let mut workspace = Workspace::open(&options.cwd, hidden, registry.services.clone())?;
    workspace.keep_private(vec![options.user_folder.clone()]);
    let home = options.settings.home.as_ref();
    let rule_file = home.map(|home| home.workspace_file(workspace.root()));
    let permissions = Permissions::new(options.policy.clone(), approver, rule_file);
    workspace.open_for_reading(&options.read_dirs);
    if let Some(home) = home {
        workspace.keep_private(home.private_paths());
        for skill in skills::skill_files(&home.user) {
            workspace.open_for_reading(&[skill.with_file_name("")]);
        }
    }
    let plugins = Plugins::new(&registry, &workspace);
    for plugin in profile::plugins(options, permissions, front_end)? {
        plugins.load(plugin).map_err(Error::Fatal)?;
    }
    rules::check_allowed(options, &registry.specs())?;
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
