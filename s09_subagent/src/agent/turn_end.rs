//! Why a turn ended.

use crate::os::error::{Error, Status};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum TurnEnd {
    /// The model had no more to say or do.
    NaturalStop,
    MaxTokens,
    MaxSteps,
    /// Nobody is there to see the rest.
    Interrupted,
    Cancelled,
}

impl TurnEnd {
    /// What to tell the person about a turn that stopped short.
    pub fn advice(self) -> Option<&'static str> {
        match self {
            TurnEnd::MaxTokens => Some("the reply was cut off; raise LLM_MAX_TOKENS"),
            TurnEnd::MaxSteps => {
                Some("the turn used up its steps; ask it to go on, or raise --max-steps")
            }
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
}

/// Why a turn ended, as the log gives it.
pub fn reason(outcome: &Result<TurnEnd, Error>) -> &'static str {
    match outcome {
        Ok(TurnEnd::NaturalStop) => "natural-stop",
        Ok(TurnEnd::MaxTokens) => "max-tokens",
        Ok(TurnEnd::MaxSteps) => "max-steps",
        Ok(TurnEnd::Interrupted) => "interrupted",
        Ok(TurnEnd::Cancelled) => "cancelled",
        Err(_) => "error",
    }
}
