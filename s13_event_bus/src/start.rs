//! Puts the agent together, and hands each part only the options that it uses.

use std::path::Path;
use std::sync::Arc;

use crate::agent::Agent;
use crate::agent::client::Client;
use crate::agent::harness::Harness;
use crate::agent::registry::Registry;
use crate::cli::Options;
use crate::conversation::{display, trace};
use crate::features::permission::approval::Approver;
use crate::features::permission::{self, Permissions, rules};
use crate::features::prompt::{self, instructions};
use crate::features::{bash, compaction, files, jobs, search, skills, stuck, subagent, tasks};
use crate::os::error::Error;
use crate::secrets::{self, Secrets};
use crate::session::Session;
use crate::tool::truncation;
use crate::workspace::Workspace;

pub fn agent(options: &Options, client: Client, approver: Approver) -> Result<Agent, Error> {
    let hidden = secrets::hidden_names(&options.policy.variables());
    let mut workspace = Workspace::open(&options.cwd, hidden)?;
    workspace.keep_private(vec![options.user_folder.clone()]);
    let permissions = Permissions::new(options.policy.clone(), approver);
    let secrets = Secrets::gather(&workspace);
    let registry = registry(workspace.root(), options.config.window_bytes(), permissions, &secrets)
        .map_err(Error::Fatal)?;
    rules::check_tool_names(&options.policy.rules, &registry.specs())?;
    let session = if options.only_reports() {
        Session::unsaved(&options.session, &options.store())?
    } else {
        Session::open(&options.session, &options.store())?
    };
    workspace.guard_log(session.path());
    let harness = Harness::new(client, options.config, registry, secrets);
    let mut agent = Agent::new(Arc::new(harness), None, workspace, session);
    agent.open()?;
    Ok(agent)
}

fn registry(
    root: &Path,
    window_bytes: usize,
    permissions: Permissions,
    secrets: &Secrets,
) -> Result<Registry, String> {
    let mut registry = Registry::default();
    permission::install(&mut registry, Arc::new(permissions))?;
    secrets::install(&mut registry, secrets.clone())?;
    truncation::install(&mut registry)?;
    display::install(&mut registry)?;
    trace::install(&mut registry)?;
    compaction::install(&mut registry)?;
    stuck::install(&mut registry)?;
    bash::install(&mut registry)?;
    files::install_read(&mut registry)?;
    files::install_write_and_edit(&mut registry)?;
    search::install(&mut registry)?;
    prompt::install(&mut registry, root)?;
    instructions::install(&mut registry, root, window_bytes)?;
    skills::install(&mut registry, root, window_bytes)?;
    subagent::install(&mut registry)?;
    tasks::install(&mut registry)?;
    jobs::install(&mut registry)?;
    Ok(registry)
}
