//! The agent, and its loop. A step is one model call and the tools that it asks for.
//! A turn is all the steps that answer one input.

pub mod api;
pub mod client;
pub mod config;
pub mod executor;
pub mod refusal;
pub mod registry;
pub mod request;
pub mod turn_end;

use harness_llm::Stop;

use crate::agent::client::Client;
use crate::agent::config::Config;
use crate::agent::registry::Registry;
use crate::agent::turn_end::TurnEnd;
use crate::features::permission::Permissions;
use crate::os::error::Error;
use crate::os::ui;
use crate::secrets::Secrets;
use crate::session::Session;
use crate::session::event::Event;
use crate::session::records::Source;
use crate::workspace::Workspace;

pub struct Agent {
    client: Client,
    config: Config,
    workspace: Workspace,
    registry: Registry,
    permissions: Permissions,
    secrets: Secrets,
    session: Session,
}

impl Agent {
    pub fn new(
        client: Client,
        config: Config,
        workspace: Workspace,
        registry: Registry,
        permissions: Permissions,
        secrets: Secrets,
        session: Session,
    ) -> Agent {
        Agent { client, config, workspace, registry, permissions, secrets, session }
    }

    pub fn run_turn(&mut self, input: &str) -> Result<TurnEnd, Error> {
        self.record(Event::message(Source::User, input))?;
        let outcome = self.run_steps();
        self.session.sync()?;
        outcome
    }

    fn run_steps(&mut self) -> Result<TurnEnd, Error> {
        for _ in 0..self.config.max_steps {
            if ui::is_closed() {
                return Ok(TurnEnd::Interrupted);
            }
            if let Some(end) = self.run_step()? {
                return Ok(end);
            }
        }
        Ok(TurnEnd::MaxSteps)
    }

    /// `None` means that the turn goes on.
    fn run_step(&mut self) -> Result<Option<TurnEnd>, Error> {
        let reply = self.call_model()?;
        self.run_calls(&reply.message.calls, reply.stop)?;
        if reply.stop == Stop::MaxTokens {
            return Ok(Some(TurnEnd::MaxTokens));
        }
        if reply.message.calls.is_empty() {
            return Ok(Some(TurnEnd::NaturalStop));
        }
        Ok(None)
    }
}
