//! Why a turn ended. A turn is all that the agent does in answer to one input.

use crate::ui;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum TurnEnd {
    /// The model had no more to say or do.
    NaturalStop,
    MaxTokens,
    MaxSteps,
    /// Nobody is there to see the rest.
    Interrupted,
    Cancelled,
    /// A layer would not let the step run.
    #[allow(dead_code, reason = "none of the built-in layers rejects a step")]
    Rejected,
    Stuck,
    /// How a goal's last round ends. Its turn has a reason of its own in the log.
    GoalNotMet,
}

impl TurnEnd {
    /// The reason, as the log gives it.
    pub fn name(self) -> &'static str {
        match self {
            TurnEnd::NaturalStop => "natural-stop",
            TurnEnd::MaxTokens => "max-tokens",
            TurnEnd::MaxSteps => "max-steps",
            TurnEnd::Interrupted => "interrupted",
            TurnEnd::Cancelled => "cancelled",
            TurnEnd::Rejected => "rejected",
            TurnEnd::Stuck => "stuck",
            TurnEnd::GoalNotMet => "goal-not-met",
        }
    }

    /// Warns of a turn that stopped short, and returns the exit status.
    pub fn report(self) -> u8 {
        let (status, warning) = match self {
            TurnEnd::NaturalStop => return 0,
            TurnEnd::MaxTokens => (3, "the reply was cut off; raise LLM_MAX_TOKENS"),
            TurnEnd::MaxSteps => {
                (3, "the turn used up its steps; ask it to go on, or raise --max-steps")
            }
            TurnEnd::Interrupted => return 3,
            TurnEnd::Cancelled => return 130,
            TurnEnd::GoalNotMet => (3, "the goal was not met; /goal resume gives it more rounds"),
            TurnEnd::Rejected => (3, "a listener rejected the step"),
            TurnEnd::Stuck => (3, "the model is stuck on one call; tell it what to try instead"),
        };
        ui::warn(warning);
        status
    }
}
