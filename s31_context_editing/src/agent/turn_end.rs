//! Why a turn ended.

use crate::os::error::{Error, Status};
use crate::session::event::Event;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum TurnEnd {
    /// The model had no more to say or do.
    NaturalStop,
    MaxTokens,
    MaxSteps,
    MaxCost,
    /// Nobody is there to see the rest.
    Interrupted,
    Cancelled,
    /// Middleware ended the turn. The reason goes to the log, and the advice to the person.
    Stopped {
        reason: &'static str,
        advice: &'static str,
    },
}

impl TurnEnd {
    /// What to tell the person about a turn that stopped short.
    pub fn advice(self) -> Option<&'static str> {
        match self {
            TurnEnd::MaxTokens => Some("the reply was cut off; raise LLM_MAX_TOKENS"),
            TurnEnd::MaxSteps => {
                Some("the turn used up its steps; ask it to go on, or raise --max-steps")
            }
            TurnEnd::MaxCost => Some("--max-cost is spent; to go on, start again with --continue"),
            TurnEnd::Stopped { advice, .. } => Some(advice),
            _ => None,
        }
    }

    pub fn status(self) -> Status {
        match self {
            TurnEnd::NaturalStop => Status::Done,
            TurnEnd::Cancelled => Status::Cancelled,
            _ => Status::StoppedShort,
        }
    }

    /// Whether `event` is the end of a turn, for this reason.
    pub fn is_reason_of(self, event: &Event) -> bool {
        matches!(event, Event::TurnEnd { reason: logged } if logged == reason(&Ok(self)))
    }
}

/// Why a turn ended, as the log gives it.
pub fn reason(outcome: &Result<TurnEnd, Error>) -> &'static str {
    match outcome {
        Ok(TurnEnd::NaturalStop) => "natural-stop",
        Ok(TurnEnd::MaxTokens) => "max-tokens",
        Ok(TurnEnd::MaxSteps) => "max-steps",
        Ok(TurnEnd::MaxCost) => "max-cost",
        Ok(TurnEnd::Interrupted) => "interrupted",
        Ok(TurnEnd::Cancelled) => "cancelled",
        Ok(TurnEnd::Stopped { reason, .. }) => reason,
        Err(_) => "error",
    }
}
