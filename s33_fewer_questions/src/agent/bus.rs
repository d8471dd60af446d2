//! Where features attach to the loop, which then need not know of them.
//!
//! An observer is told what happened and can change nothing. Middleware wraps a piece of
//! work: it may act before and after calling `next`, or not call it.

use std::sync::Arc;

use harness_llm::Reply;

use crate::agent::Agent;
use crate::agent::turn_end::TurnEnd;
use crate::os::error::Error;
use crate::os::sync;
use crate::plugin::list::NamedList;
use crate::session::event::Event;
use crate::tool::Tool;
use crate::tool::output::ToolResult;
use crate::tool::schema::Arguments;

#[derive(Clone, Default)]
pub struct Bus {
    pub observers: NamedList<Observer>,
    /// Run on the lead, when its session has been opened and before it is closed.
    pub open: NamedList<Callback>,
    pub close: NamedList<Callback>,
    /// Asked about each message that the person typed, before it is logged.
    pub prompts: NamedList<PromptFilter>,
    /// Asked about each call, before it or any call beside it starts.
    pub gates: NamedList<Gate>,
    /// In each chain of middleware, the lowest order is outermost.
    pub turn: NamedList<Middleware<TurnResult>>,
    pub step: NamedList<Middleware<StepResult>>,
    pub request: NamedList<Middleware<RequestResult>>,
    pub call: NamedList<CallMiddleware>,
}

pub type Observer = Arc<dyn Fn(&Agent, &Activity) + Send + Sync>;
pub type Callback = Arc<dyn Fn(&mut Agent) -> Result<(), Error> + Send + Sync>;
/// Says whether the message may pass.
pub type PromptFilter = Arc<dyn Fn(&mut Agent, &str) -> Result<bool, Error> + Send + Sync>;
/// An error refuses the call, and is its result.
pub type Gate = Arc<dyn Fn(&mut Agent, &Call) -> Result<(), String> + Send + Sync>;
/// `T` is what the work gives back.
pub type Middleware<T> = Arc<dyn Fn(&mut Agent, Next<T>) -> T + Send + Sync>;
pub type CallMiddleware =
    Arc<dyn Fn(&mut Agent, &Call, Next<ToolResult>) -> ToolResult + Send + Sync>;
/// The rest of the work. It takes no call, so no middleware can change one that another has approved.
pub type Next<'a, T> = &'a dyn Fn(&mut Agent) -> T;

pub type TurnResult = Result<TurnEnd, Error>;
pub type StepResult = Result<Option<TurnEnd>, Error>;
pub type RequestResult = Result<Reply, Error>;

pub enum Activity<'a> {
    Logged(&'a Event),
    /// A piece of the model's text.
    Streamed(&'a str),
    /// A piece of its reasoning.
    Reasoned(&'a str),
    /// It is writing calls, whose arguments have this many bytes so far.
    Calling(usize),
    /// The latest whole lines from a command that is still running. They are not yet redacted.
    Printed(&'a str),
}

/// A call whose tool exists and whose arguments fit.
pub struct Call {
    pub id: String,
    pub tool: Tool,
    pub arguments: Arguments,
}

/// Runs `work` inside `chain`.
pub(super) fn run_chain<T>(chain: &[Middleware<T>], agent: &mut Agent, work: Next<T>) -> T {
    match chain.split_first() {
        Some((outermost, rest)) => outermost(agent, &|agent| run_chain(rest, agent, work)),
        None => work(agent),
    }
}

/// The same, for middleware that is shown the call.
pub(super) fn run_call_chain(
    chain: &[CallMiddleware],
    agent: &mut Agent,
    call: &Call,
    work: Next<ToolResult>,
) -> ToolResult {
    match chain.split_first() {
        Some((outermost, rest)) => {
            outermost(agent, call, &|agent| run_call_chain(rest, agent, call, work))
        }
        None => work(agent),
    }
}

pub(super) fn emit(agent: &Agent, activity: &Activity) {
    for (name, observer) in agent.bus().observers.entries() {
        sync::contain(&format!("the observer `{name}` failed"), || observer(agent, activity));
    }
}

pub(super) fn lets_pass(agent: &mut Agent, prompt: &str) -> Result<bool, Error> {
    for filter in agent.bus().prompts.items() {
        if !filter(agent, prompt)? {
            return Ok(false);
        }
    }
    Ok(true)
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
