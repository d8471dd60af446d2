//! Where features attach to the loop, which then need not know of them.
//!
//! An observer is told what happened and can change nothing. A layer, which web servers call
//! middleware, wraps a piece of work: it may act before and after calling `next`, or not call it.

use std::sync::Arc;

use harness_llm::Reply;

use crate::agent::Agent;
use crate::agent::turn_end::TurnEnd;
use crate::plumbing::error::Error;
use crate::plumbing::sync;
use crate::session::event::Event;
use crate::tool::Tool;
use crate::tool::output::ToolResult;
use crate::tool::schema::Arguments;
use crate::wiring::list::NamedList;

#[derive(Clone, Default)]
pub struct Bus {
    pub observers: NamedList<Observer>,
    /// Run on the lead, when its session has been opened and before it is closed.
    pub open: NamedList<Callback>,
    pub close: NamedList<Callback>,
    /// In each list of layers, the lowest order is outermost.
    pub turn: NamedList<Layer<TurnResult>>,
    pub step: NamedList<Layer<StepResult>>,
    pub request: NamedList<Layer<RequestResult>>,
    pub call: NamedList<CallLayer>,
}

pub type Observer = Arc<dyn Fn(&Agent, &Activity) + Send + Sync>;
pub type Callback = Arc<dyn Fn(&mut Agent) -> Result<(), Error> + Send + Sync>;
/// `T` is what the work gives back.
pub type Layer<T> = Arc<dyn Fn(&mut Agent, Next<T>) -> T + Send + Sync>;
pub type CallLayer = Arc<dyn Fn(&mut Agent, &Call, Next<ToolResult>) -> ToolResult + Send + Sync>;
/// The rest of the work. It takes no call, so no layer can change one that another has approved.
pub type Next<'a, T> = &'a dyn Fn(&mut Agent) -> T;

pub type TurnResult = Result<TurnEnd, Error>;
pub type StepResult = Result<Option<TurnEnd>, Error>;
pub type RequestResult = Result<Reply, Error>;

pub enum Activity<'a> {
    Logged(&'a Event),
    /// A piece of the model's text.
    Streamed(&'a str),
}

/// A call whose tool exists and whose arguments fit.
pub struct Call {
    pub id: String,
    pub tool: Tool,
    pub arguments: Arguments,
}

/// Runs `work` inside `layers`.
pub(super) fn run_layers<T>(layers: &[Layer<T>], agent: &mut Agent, work: Next<T>) -> T {
    match layers.split_first() {
        Some((outermost, rest)) => outermost(agent, &|agent| run_layers(rest, agent, work)),
        None => work(agent),
    }
}

/// The same, for layers that are shown the call.
pub(super) fn run_call_layers(
    layers: &[CallLayer],
    agent: &mut Agent,
    call: &Call,
    work: Next<ToolResult>,
) -> ToolResult {
    match layers.split_first() {
        Some((outermost, rest)) => {
            outermost(agent, call, &|agent| run_call_layers(rest, agent, call, work))
        }
        None => work(agent),
    }
}

pub(super) fn emit(agent: &Agent, activity: &Activity) {
    for (name, observer) in agent.bus().observers.entries() {
        sync::contain(&format!("the observer `{name}` failed"), || observer(agent, activity));
    }
}

/// Runs them all, and reports the first that failed.
pub(super) fn run_callbacks(callbacks: &[Callback], agent: &mut Agent) -> Result<(), Error> {
    let mut first_failure = Ok(());
    for callback in callbacks {
        let outcome = callback(agent);
        if first_failure.is_ok() {
            first_failure = outcome;
        }
    }
    first_failure
}
