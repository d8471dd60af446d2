//! What the rest of the program may ask of an agent. Its fields are private, so
//! every event goes through `record`.

use std::sync::Arc;

use harness_llm::Cancel;

use crate::agent::Agent;
use crate::agent::bus::{self, Activity, Bus};
use crate::agent::client::Client;
use crate::agent::config::Config;
use crate::agent::inbox::Inbox;
use crate::agent::role::Role;
use crate::os::error::Error;
use crate::os::sync::lock;
use crate::os::text;
use crate::plugin::command::SlashCommand;
use crate::plugin::manager::Plugins;
use crate::plugin::service::Service;
use crate::session::event::Event;
use crate::session::records::Source;
use crate::session::{Session, recovery};
use crate::tool::Tool;
use crate::workspace::Workspace;

impl Agent {
    /// Writes first and shows second. If the write fails, the caller stops: nothing is done unlogged.
    pub fn record(&mut self, event: Event) -> Result<(), Error> {
        self.session.append(event.clone())?;
        bus::emit(self, &Activity::Logged(&event));
        Ok(())
    }

    /// Shows something that is not worth logging.
    pub fn emit(&self, activity: &Activity) {
        bus::emit(self, activity);
    }

    /// Takes up the session where its log ends.
    pub fn open(&mut self) -> Result<(), Error> {
        self.workspace.remember_files(self.session.events());
        self.workspace.keep_results_beside(self.session.path());
        for repair in recovery::repairs(self.events()) {
            self.record(repair)?;
        }
        if let Some(end_seed) = self.session.take_end_seed() {
            self.record(end_seed)?;
        }
        bus::run_callbacks(&self.bus().open.items(), self)
    }

    /// Logs what is still in the inbox, so that a resumed session has it.
    pub fn close(&mut self) -> Result<(), Error> {
        bus::run_callbacks(&self.bus().close.items(), self)?;
        self.claim_inbox()?;
        self.session.sync()
    }

    /// Closes this session and opens another. The plugins, and what the person has allowed, stay.
    pub fn switch_to(&mut self, session: Session) -> Result<(), Error> {
        self.close()?;
        self.session = session;
        self.workspace.forget_files();
        self.open()
    }

    /// Moves all that waits in the inbox to the log.
    pub fn claim_inbox(&mut self) -> Result<(), Error> {
        for mut event in self.inbox.claim() {
            // This comes unasked, and must not crowd out the work.
            if let Event::UserMessage { source: Source::Job | Source::Team, text } = &mut event {
                *text = text::truncate(text, self.config().window_bytes() / 8, 0);
            }
            if let Event::UserMessage { source: Source::User, text } = &event
                && !bus::lets_pass(self, text)?
            {
                continue;
            }
            self.record(event)?;
        }
        Ok(())
    }

    /// An agent that shares this one's harness, and with it the permissions, but not its history.
    pub fn child(&self, role: Role, session: Session) -> Agent {
        Agent::new(Arc::clone(&self.harness), Some(role), self.workspace.for_child(), session)
    }

    pub fn role(&self) -> Option<&Role> {
        self.role.as_ref()
    }

    pub fn is_lead(&self) -> bool {
        self.role.is_none()
    }

    pub fn name(&self) -> &str {
        match &self.role {
            Some(role) => &role.name,
            None => "lead",
        }
    }

    /// Both the request and the executor go by this, so a tool that is not shown cannot be guessed.
    pub(super) fn is_offered(&self, tool: &str) -> bool {
        match &self.role {
            Some(role) => role.tools.contains(&tool),
            None => true,
        }
    }

    pub fn tool(&self, name: &str) -> Option<Tool> {
        if self.is_offered(name) { self.harness.registry.tool(name) } else { None }
    }

    pub fn session(&self) -> &Session {
        &self.session
    }

    pub fn events(&self) -> &[Event] {
        self.session.events()
    }

    pub fn inbox(&self) -> &Inbox {
        &self.inbox
    }

    pub fn cancel(&self) -> &Cancel {
        self.workspace.cancel()
    }

    /// From now on, every request of every agent fails with this reason.
    pub fn refuse_requests(&self, why: &'static str) {
        self.harness.client.close(why);
    }

    pub fn config(&self) -> Config {
        let mut config = *lock(&self.harness.config);
        config.context_window = lock(&self.harness.client.window).unwrap_or(config.context_window);
        config
    }

    /// For a server that turns out to read less than `--context-window`.
    pub fn limit_window(&self, tokens: usize) {
        *lock(&self.harness.client.window) = Some(tokens);
    }

    /// This and the next hold for every agent of the harness.
    pub fn set_plan(&self, is_plan: bool) {
        lock(&self.harness.config).is_plan = is_plan;
    }

    pub fn switch_client(&self, client: Client) {
        self.harness.client.switch_to(client);
    }

    pub fn workspace(&self) -> &Workspace {
        &self.workspace
    }

    pub fn workspace_mut(&mut self) -> &mut Workspace {
        &mut self.workspace
    }

    pub(super) fn bus(&self) -> &Bus {
        &self.harness.registry.bus
    }

    pub fn service<S: Service + ?Sized>(&self) -> Result<Arc<S>, String> {
        self.harness.registry.services.get()
    }

    /// Each command, after its name.
    pub fn commands(&self) -> Vec<(String, SlashCommand)> {
        self.harness.registry.commands.entries()
    }

    pub fn plugins(&self) -> &Plugins {
        &self.harness.plugins
    }
}
