//! The loop. A step is one model call and the tools that it asks for. A turn is
//! steps, until neither the model nor the inbox has more.

use harness_llm::Stop;

use crate::agent::Agent;
use crate::bus::{self, StepResult};
use crate::error::Error;
use crate::event::Event;
use crate::turn_end::TurnEnd;
use crate::ui;

impl Agent {
    /// Answers what is in the inbox.
    pub fn run_turn(&mut self) -> Result<TurnEnd, Error> {
        bus::waterfall(&self.harness.bus.turn.snapshot(), self, &(), &Agent::take_turn)
    }

    fn take_turn(&mut self) -> Result<TurnEnd, Error> {
        self.record(Event::TurnStart {})?;
        let mut outcome = self.run_steps();
        // A cancelled request comes back as an error, but nothing has gone wrong.
        if self.cancel.is_cancelled() {
            outcome = Ok(TurnEnd::Cancelled);
            // Left in the inbox, a waiting message would start the next turn at once.
            self.claim_inbox()?;
        }
        let reason = outcome.as_ref().map_or("error", |end| end.name());
        self.record(Event::TurnEnd { reason: reason.into() })?;
        self.session.sync()?;
        outcome
    }

    fn run_steps(&mut self) -> Result<TurnEnd, Error> {
        for _ in 0..self.harness.options.max_steps {
            if ui::is_closed() && !self.harness.options.demo {
                return Ok(TurnEnd::Interrupted);
            }
            self.record(Event::StepStart {})?;
            self.claim_inbox()?;
            let outcome =
                bus::waterfall(&self.harness.bus.step.snapshot(), self, &(), &Agent::run_step);
            self.record(Event::StepEnd {})?;
            match outcome? {
                _ if self.cancel.is_cancelled() => return Ok(TurnEnd::Cancelled),
                Some(TurnEnd::NaturalStop) if self.inbox.wants_answer() => {}
                Some(end) => return Ok(end),
                None => {}
            }
        }
        Ok(TurnEnd::MaxSteps)
    }

    fn run_step(&mut self) -> StepResult {
        let layers = self.harness.bus.request.snapshot();
        let reply = bus::waterfall(&layers, self, &(), &Agent::call_model)?;
        let calls = reply.message.calls;
        self.run_calls(&calls, reply.stop)?;
        Ok(match reply.stop {
            Stop::MaxTokens => Some(TurnEnd::MaxTokens),
            Stop::Finished if calls.is_empty() => Some(TurnEnd::NaturalStop),
            Stop::Finished => None,
        })
    }
}
