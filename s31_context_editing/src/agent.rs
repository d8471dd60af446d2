//! The agent, and its loop. A step is one model call and the tools that it asks for.
//! A turn is all the steps that answer one input.

pub mod api;
pub mod bus;
pub mod client;
pub mod config;
pub mod executor;
pub mod harness;
pub mod inbox;
pub mod prompt;
pub mod refusal;
pub mod registry;
pub mod reminder;
pub mod request;
pub mod role;
pub mod turn_end;
pub mod window;

use std::sync::Arc;

use harness_llm::Stop;

use crate::agent::harness::Harness;
use crate::agent::inbox::Inbox;
use crate::agent::role::Role;
use crate::agent::turn_end::TurnEnd;
use crate::os::error::Error;
use crate::os::ui;
use crate::session::Session;
use crate::session::event::Event;
use crate::workspace::Workspace;

pub struct Agent {
    harness: Arc<Harness>,
    /// `None` for the lead, which is the agent that the person talks to.
    role: Option<Role>,
    workspace: Workspace,
    session: Session,
    inbox: Inbox,
}

impl Agent {
    pub fn new(
        harness: Arc<Harness>,
        role: Option<Role>,
        workspace: Workspace,
        session: Session,
    ) -> Agent {
        Agent { harness, role, workspace, session, inbox: Inbox::default() }
    }

    /// Answers what is in the inbox.
    pub fn run_turn(&mut self) -> Result<TurnEnd, Error> {
        bus::run_chain(&self.bus().turn.items(), self, &Agent::take_turn)
    }

    fn take_turn(&mut self) -> Result<TurnEnd, Error> {
        self.record(Event::TurnStart {})?;
        let mut outcome = self.run_steps();
        // A cancelled request comes back as an error, but nothing has gone wrong.
        if self.cancel().is_cancelled() {
            outcome = Ok(TurnEnd::Cancelled);
            // Log any waiting message now, so that it does not start the next turn at once.
            self.claim_inbox()?;
        }
        self.record(Event::TurnEnd { reason: turn_end::reason(&outcome).into() })?;
        self.session.sync()?;
        outcome
    }

    fn run_steps(&mut self) -> Result<TurnEnd, Error> {
        for _ in 0..self.config().max_steps {
            if ui::is_closed() {
                return Ok(TurnEnd::Interrupted);
            }
            self.record(Event::StepStart {})?;
            self.claim_inbox()?;
            let outcome = bus::run_chain(&self.bus().step.items(), self, &Agent::run_step);
            self.record(Event::StepEnd {})?;
            let end = outcome?;
            if self.cancel().is_cancelled() {
                return Ok(TurnEnd::Cancelled);
            }
            match end {
                // The model has finished, but something came in meanwhile.
                Some(TurnEnd::NaturalStop) if self.inbox.wants_answer() => continue,
                Some(end) => return Ok(end),
                None => continue,
            }
        }
        Ok(TurnEnd::MaxSteps)
    }

    /// `None` means that the turn goes on.
    fn run_step(&mut self) -> Result<Option<TurnEnd>, Error> {
        let reply = bus::run_chain(&self.bus().request.items(), self, &Agent::call_model)?;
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
