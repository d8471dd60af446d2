//! The agent: a model, and the conversation that the model cannot remember.

use harness_llm::{Cancel, Provider};
use serde_json::json;

use crate::approval::{Approvals, Approver};
use crate::cli::Options;
use crate::error::Error;
use crate::event::Event;
use crate::inbox::Inbox;
use crate::prompt::{self, Prompt};
use crate::registry::Registry;
use crate::secrets::Secrets;
use crate::session::Session;
use crate::workspace::Workspace;
use crate::{builtin, display, instructions, policy, recovery, skills, ui};

pub struct Agent {
    pub options: Options,
    pub workspace: Workspace,
    pub tools: Registry,
    pub prompt: Prompt,
    pub approvals: Approvals,
    pub secrets: Secrets,
    pub provider: Box<dyn Provider>,
    pub session: Session,
    pub inbox: Inbox,
    pub cancel: Cancel,
}

impl Agent {
    pub fn new(
        options: Options,
        provider: Box<dyn Provider>,
        approver: Approver,
    ) -> Result<Agent, Error> {
        let (inbox, cancel) = (Inbox::default(), Cancel::default());
        let mut workspace = Workspace::open(&options, &cancel)?;
        let mut tools = Registry::default();
        builtin::bash::install(&mut tools)?;
        builtin::files::install(&mut tools)?;
        builtin::search::install(&mut tools)?;
        let mut prompt = Prompt::default();
        prompt::install(&mut prompt);
        instructions::install(&mut prompt, &workspace.root);
        skills::install(&mut tools, &mut prompt, &workspace.root)?;
        policy::check_rules(&options.allow, &tools)?;
        let approvals = Approvals::new(approver);
        let secrets = Secrets::gather(&workspace.root);
        let session = Session::open(&options, &workspace.root)?;
        workspace.log = session.path.canonicalize().ok();
        recovery::remember_files(session.events(), &mut workspace);
        let mut agent = Agent {
            options,
            workspace,
            tools,
            prompt,
            approvals,
            secrets,
            provider,
            session,
            inbox,
            cancel,
        };
        for repair in recovery::repairs(agent.session.events()) {
            agent.record(repair)?;
        }
        Ok(agent)
    }

    /// Writes first and shows second. If the write fails, the caller stops: nothing is done unlogged.
    pub fn record(&mut self, event: Event) -> Result<(), Error> {
        self.session.append(event.clone())?;
        if self.options.debug {
            ui::note(&format!("event {}: {}", self.session.events().len(), json!(event)));
        }
        display::live(self, &event);
        Ok(())
    }

    pub fn claim_inbox(&mut self) -> Result<(), Error> {
        self.inbox.claim().into_iter().try_for_each(|event| self.record(event))
    }

    /// Logs what is still in the inbox, so that a resumed session has it.
    pub fn close(&mut self) -> Result<(), Error> {
        self.claim_inbox()?;
        self.session.sync()
    }
}
