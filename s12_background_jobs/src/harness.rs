//! What all the agents of one process share.

use std::sync::{Arc, Mutex};

use harness_llm::{Cancel, Provider};

use crate::agent::Agent;
use crate::approval::{Approvals, Approver};
use crate::cli::Options;
use crate::error::Error;
use crate::inbox::Inbox;
use crate::jobs::{self, Jobs};
use crate::prompt::{self, Prompt};
use crate::registry::Registry;
use crate::secrets::Secrets;
use crate::session::Session;
use crate::workspace::Workspace;
use crate::{builtin, instructions, policy, recovery, skills, subagent, tasks};

pub struct Harness {
    pub options: Options,
    pub provider: Box<dyn Provider>,
    pub tools: Registry,
    pub prompt: Prompt,
    pub approvals: Mutex<Approvals>,
    pub secrets: Secrets,
    pub jobs: Arc<Jobs>,
}

/// Assembles the harness, and returns the lead: the agent that the person talks to.
pub fn start(
    options: Options,
    provider: Box<dyn Provider>,
    approver: Approver,
) -> Result<Agent, Error> {
    let cancel = Cancel::default();
    let mut workspace = Workspace::open(&options, &cancel)?;
    let mut tools = Registry::default();
    builtin::bash::install(&mut tools)?;
    builtin::files::install(&mut tools)?;
    builtin::search::install(&mut tools)?;
    let mut prompt = Prompt::default();
    prompt::install(&mut prompt);
    instructions::install(&mut prompt, &workspace.root);
    skills::install(&mut tools, &mut prompt, &workspace.root)?;
    subagent::install(&mut tools)?;
    tasks::install(&mut tools)?;
    let jobs = Arc::default();
    jobs::install(&mut tools, &jobs)?;
    policy::check_rules(&options.allow, &tools)?;
    let approvals = Mutex::new(Approvals::new(approver));
    let secrets = Secrets::gather(&workspace.root);
    let session = Session::open(&options, &workspace.root)?;
    workspace.log = session.path.canonicalize().ok();
    recovery::remember_files(session.events(), &mut workspace);
    let harness = Arc::new(Harness { options, provider, tools, prompt, approvals, secrets, jobs });
    let mut agent =
        Agent { harness, role: None, workspace, session, inbox: Inbox::default(), cancel };
    for repair in recovery::repairs(agent.session.events()) {
        agent.record(repair)?;
    }
    jobs::report_lost(&mut agent)?;
    Ok(agent)
}
