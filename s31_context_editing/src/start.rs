//! Puts the agent together, and hands each part only the options that it uses.

use std::sync::Arc;

use crate::agent::Agent;
use crate::agent::client::Client;
use crate::agent::harness::Harness;
use crate::agent::registry::Registry;
use crate::cli::Options;
use crate::conversation::front_end::plain::Plain;
use crate::conversation::front_end::{Approver, FrontEnd};
use crate::features::live_settings::models::Models;
use crate::features::permission::{Permissions, rules};
use crate::features::{self, skills};
use crate::os::error::Error;
use crate::os::sync::lock;
use crate::plugin::feature::Start;
use crate::plugin::manager::Plugins;
use crate::profile::{self, Profile};
use crate::secrets;
use crate::session::Session;
use crate::workspace::Workspace;

pub fn client(options: &Options) -> Result<Client, Error> {
    if let Some(recording) = &options.replies {
        return Ok(Client::fixed(Box::new(recording.clone())));
    }
    let Some(name) = &options.model else {
        return Client::connect(&options.flags.settings.sources);
    };
    let models = Models::new(&options.flags)?;
    let client = models.connect(name)?;
    if !options.flags.has("--context-window") {
        *lock(&client.window) = models.window_of(name);
    }
    Ok(client)
}

/// That of the latest feature which has one for these flags, or else the plain one.
pub fn front_end(options: &Options) -> Arc<dyn FrontEnd> {
    let offered =
        features::ALL.iter().rev().find_map(|feature| (feature.front_end)(&options.flags));
    offered.unwrap_or(Arc::new(Plain::default()))
}

pub fn agent(
    options: &Options,
    client: Client,
    approver: Approver,
    front_end: Arc<dyn FrontEnd>,
) -> Result<Agent, Error> {
    let hidden = secrets::hidden_names(&options.policy.variables());
    let registry = Registry::default();
    let mut workspace = Workspace::open(&options.cwd, hidden, registry.services.clone())?;
    workspace.keep_private(vec![options.user_folder.clone()]);
    let home = options.flags.settings.home.as_ref();
    let rule_file = home.map(|home| home.workspace_file(workspace.root()));
    let permissions = Arc::new(Permissions::new(options.policy.clone(), approver, rule_file));
    for (name, value) in options.flags.settings.env() {
        workspace.secrets().add(&name, &value);
    }
    workspace.open_for_reading(&options.read_dirs);
    if let Some(home) = home {
        workspace.keep_private(home.private_paths());
        for skill in skills::skill_files(&home.user) {
            workspace.open_for_reading(&[skill.with_file_name("")]);
        }
    }
    workspace.keep_private(options.private.clone());
    workspace.cancel_with(&options.cancel);
    let asker = Arc::clone(&permissions);
    let start = Start {
        config: &options.config,
        flags: &options.flags,
        log: options.session.named_log(),
        client: &client,
        workspace: &workspace,
        user_folder: &options.user_folder,
        confirm: Arc::new(move |agent, question| asker.confirm(agent, question)),
    };
    let mut plugins = Plugins::new(&registry, &workspace);
    plugins.catalog = profile::catalog(profile::base(options, permissions, front_end), &start)?;
    for plugin in profile::choose(options, &plugins.catalog) {
        plugins.load(plugin).map_err(Error::Fatal)?;
    }
    rules::check_allowed(
        &options.flags.settings,
        &registry.specs(),
        matches!(options.profile, Profile::Full),
    )?;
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
