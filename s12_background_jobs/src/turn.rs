//! The loop. A step is one model call and the tools that it asks for. A turn is
//! steps, until neither the model nor the inbox has more.

use harness_llm::Stop;

use crate::agent::Agent;
use crate::error::Error;
use crate::event::Event;
use crate::turn_end::TurnEnd;
use crate::{compaction, ui};

impl Agent {
    /// Answers what is in the inbox.
    pub fn run_turn(&mut self) -> Result<TurnEnd, Error> {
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
            let outcome = self.run_step();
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

    /// `None` means that the turn goes on.
    fn run_step(&mut self) -> Result<Option<TurnEnd>, Error> {
        let reply = compaction::within_window(self, &Agent::call_model)?;
        let calls = reply.message.calls;
        self.run_calls(&calls, reply.stop)?;
        Ok(match reply.stop {
            Stop::MaxTokens => Some(TurnEnd::MaxTokens),
            Stop::Finished if calls.is_empty() => Some(TurnEnd::NaturalStop),
            Stop::Finished => None,
        })
    }
}
