//! The agent: a model, and the conversation that the model cannot remember.

use harness_llm::{Provider, Stop};
use serde_json::json;

use crate::approval::{Approvals, Approver};
use crate::cli::Options;
use crate::error::Error;
use crate::event::Event;
use crate::registry::Registry;
use crate::secrets::Secrets;
use crate::session::Session;
use crate::turn_end::TurnEnd;
use crate::workspace::Workspace;
use crate::{builtin, display, policy, recovery, ui};

pub struct Agent {
    pub options: Options,
    pub workspace: Workspace,
    pub tools: Registry,
    pub approvals: Approvals,
    pub secrets: Secrets,
    pub provider: Box<dyn Provider>,
    pub session: Session,
}

impl Agent {
    pub fn new(
        options: Options,
        provider: Box<dyn Provider>,
        approver: Approver,
    ) -> Result<Agent, Error> {
        let mut workspace = Workspace::open(&options)?;
        let mut tools = Registry::default();
        builtin::bash::install(&mut tools)?;
        builtin::files::install(&mut tools)?;
        builtin::search::install(&mut tools)?;
        policy::check_rules(&options.allow, &tools)?;
        let approvals = Approvals::new(approver);
        let secrets = Secrets::gather(&workspace.root);
        let session = Session::open(&options, &workspace.root)?;
        workspace.log = session.path.canonicalize().ok();
        recovery::remember_files(session.events(), &mut workspace);
        let mut agent = Agent { options, workspace, tools, approvals, secrets, provider, session };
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
        display::live(&event, !self.options.demo);
        Ok(())
    }

    pub fn run_turn(&mut self, input: &str) -> Result<TurnEnd, Error> {
        self.record(Event::message("user", input))?;
        let outcome = self.run_steps();
        self.session.sync()?;
        outcome
    }

    fn run_steps(&mut self) -> Result<TurnEnd, Error> {
        for _ in 0..self.options.max_steps {
            if let Some(end) = self.run_step()? {
                return Ok(end);
            }
        }
        Ok(TurnEnd::MaxSteps)
    }

    /// One model call, and the tools that it asks for. `None` means that the turn goes on.
    fn run_step(&mut self) -> Result<Option<TurnEnd>, Error> {
        if ui::is_closed() && !self.options.demo {
            return Ok(Some(TurnEnd::Interrupted));
        }
        let reply = self.call_model()?;
        let calls = reply.message.calls;
        self.run_calls(&calls, reply.stop)?;
        Ok(match reply.stop {
            Stop::MaxTokens => Some(TurnEnd::MaxTokens),
            Stop::Finished if calls.is_empty() => Some(TurnEnd::NaturalStop),
            Stop::Finished => None,
        })
    }
}
