//! What all the agents of one process share.

use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use harness_llm::{Cancel, Provider};

use crate::agent::Agent;
use crate::approval::{Approvals, Approver};
use crate::bus::{self, Bus};
use crate::cli::Options;
use crate::commands::SlashCommand;
use crate::error::Error;
use crate::inbox::Inbox;
use crate::plugins::Plugins;
use crate::prompt::Prompt;
use crate::registry::Registry;
use crate::roster::Roster;
use crate::service::Services;
use crate::session::Session;
use crate::workspace::Workspace;
use crate::{policy, profile, recovery};

pub struct Harness {
    pub options: Options,
    pub provider: Box<dyn Provider>,
    pub tools: Registry,
    pub prompt: Prompt,
    pub approvals: Mutex<Approvals>,
    pub bus: Bus,
    pub commands: Roster<SlashCommand>,
    pub services: Services,
    pub plugins: Plugins,
    /// The lead's workspace.
    pub root: PathBuf,
}

/// Assembles the harness, and returns the lead: the agent that the person talks to.
pub fn start(
    options: Options,
    provider: Box<dyn Provider>,
    approver: Approver,
) -> Result<Agent, Error> {
    let cancel = Cancel::default();
    let mut workspace = Workspace::open(&options, &cancel)?;
    let harness = Arc::new(Harness {
        options,
        provider,
        tools: Registry::default(),
        prompt: Prompt::default(),
        approvals: Mutex::new(Approvals::new(approver)),
        bus: Bus::default(),
        commands: Roster::default(),
        services: workspace.services.clone(),
        plugins: Plugins::default(),
        root: workspace.root.clone(),
    });
    for plugin in profile::plugins(&harness.options)? {
        harness.load(plugin)?;
    }
    policy::check_rules(&harness.options.allow, &harness.tools)?;
    let session = Session::open(&harness.options, &workspace.root)?;
    workspace.log = session.path.canonicalize().ok();
    recovery::remember_files(session.events(), &mut workspace);
    let mut agent =
        Agent { harness, role: None, workspace, session, inbox: Inbox::default(), cancel };
    for repair in recovery::repairs(agent.session.events()) {
        agent.record(repair)?;
    }
    bus::run_hooks(&agent.harness.bus.open.snapshot(), &mut agent)?;
    Ok(agent)
}
