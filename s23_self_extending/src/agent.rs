//! The agent: a model, and the conversation that the model cannot remember.

use std::sync::Arc;

use harness_llm::{Cancel, ToolSpec};

use crate::bus::{self, Notice};
use crate::error::Error;
use crate::event::Event;
use crate::harness::Harness;
use crate::inbox::Inbox;
use crate::role::Role;
use crate::session::Session;
use crate::tool::Tool;
use crate::workspace::Workspace;

pub struct Agent {
    pub harness: Arc<Harness>,
    /// `None` for the lead.
    pub role: Option<Role>,
    pub workspace: Workspace,
    pub session: Session,
    pub inbox: Inbox,
    pub cancel: Cancel,
}

impl Agent {
    pub fn is_lead(&self) -> bool {
        self.role.is_none()
    }

    pub fn name(&self) -> &str {
        self.role.as_ref().map_or("lead", |role| &role.name)
    }

    /// Both the request and the executor ask here, so a tool that is not shown cannot be guessed.
    pub fn tool(&self, name: &str) -> Option<Arc<Tool>> {
        let offered = self.role.as_ref().is_none_or(|role| role.tools.contains(&name));
        self.harness.tools.get(name).filter(|_| offered)
    }

    pub fn tool_specs(&self) -> Vec<ToolSpec> {
        self.harness
            .tools
            .specs()
            .into_iter()
            .filter(|spec| self.tool(&spec.name).is_some())
            .collect()
    }

    /// Writes first and shows second. If the write fails, the caller stops: nothing is done unlogged.
    pub fn record(&mut self, event: Event) -> Result<(), Error> {
        self.session.append(event.clone())?;
        bus::emit(self, &Notice::Logged(&event));
        Ok(())
    }

    pub fn claim_inbox(&mut self) -> Result<(), Error> {
        self.inbox.claim().into_iter().try_for_each(|event| self.record(event))
    }

    /// Logs what is still in the inbox, so that a resumed session has it.
    pub fn close(&mut self) -> Result<(), Error> {
        bus::run_hooks(&self.harness.bus.close.snapshot(), self)?;
        self.claim_inbox()?;
        self.session.sync()
    }
}
