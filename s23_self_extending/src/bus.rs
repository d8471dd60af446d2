//! Where features attach to the loop, which then need not know of them.
//!
//! An observer is told what happened and can change nothing. A layer wraps a
//! piece of work: it may act before and after calling `next`, or not call it.

use std::sync::Arc;

use harness_llm::Reply;

use crate::agent::Agent;
use crate::error::Error;
use crate::event::Event;
use crate::output::ToolResult;
use crate::roster::Roster;
use crate::schema::Arguments;
use crate::tool::Tool;
use crate::turn_end::TurnEnd;
use crate::{sync, ui};

#[derive(Default)]
pub struct Bus {
    pub observers: Roster<Observer>,
    /// Run on the lead, when its session has been opened and before it is closed.
    pub open: Roster<Hook>,
    pub close: Roster<Hook>,
    /// The waterfalls: lists of layers, of which the lowest order is outermost.
    pub turn: Roster<Layer<(), TurnResult>>,
    pub step: Roster<Layer<(), StepResult>>,
    pub request: Roster<Layer<(), RequestResult>>,
    pub call: Roster<Layer<Call, ToolResult>>,
}

pub enum Notice<'a> {
    Logged(&'a Event),
    /// The body of a request.
    Sending(&'a str),
    /// A piece of the model's text.
    Streamed(&'a str),
}

/// A call whose tool exists and whose arguments fit.
pub struct Call {
    pub id: String,
    pub tool: Arc<Tool>,
    pub arguments: Arguments,
}

pub type Observer = Box<dyn Fn(&Agent, &Notice) + Send + Sync>;
pub type Hook = Box<dyn Fn(&mut Agent) -> Result<(), Error> + Send + Sync>;
pub type Layer<I, O> = Box<dyn Fn(&mut Agent, &I, Next<O>) -> O + Send + Sync>;
/// It takes no input, so no layer can change a call that another has approved.
pub type Next<'a, O> = &'a dyn Fn(&mut Agent) -> O;
pub type TurnResult = Result<TurnEnd, Error>;
/// `None` means that the turn goes on.
pub type StepResult = Result<Option<TurnEnd>, Error>;
pub type RequestResult = Result<Reply, Error>;

pub fn emit(agent: &Agent, notice: &Notice) {
    for (name, observer) in agent.harness.bus.observers.snapshot() {
        if let Err(why) = sync::catch(|| observer(agent, notice)) {
            ui::warn(&format!("the observer `{name}` failed: {why}"));
        }
    }
}

/// Runs all the hooks, and reports the first that failed.
pub fn run_hooks(hooks: &[(String, Arc<Hook>)], agent: &mut Agent) -> Result<(), Error> {
    let outcomes: Vec<_> = hooks.iter().map(|(_, hook)| hook(agent)).collect();
    outcomes.into_iter().collect()
}

/// Runs `core` inside `layers`.
pub fn waterfall<I, O>(
    layers: &[(String, Arc<Layer<I, O>>)],
    agent: &mut Agent,
    input: &I,
    core: Next<O>,
) -> O {
    match layers.split_first() {
        Some(((_, layer), inner)) => {
            layer(agent, input, &|agent| waterfall(inner, agent, input, core))
        }
        None => core(agent),
    }
}
