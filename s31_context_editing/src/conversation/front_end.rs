//! The seam between the agent and whoever is using it. The agent does the same work, and writes the
//! same log, whichever front end is there.

pub mod plain;

use std::sync::Arc;

use harness_llm::Cancel;

use crate::agent::Agent;
use crate::agent::bus::Activity;
use crate::conversation::input::Input;
use crate::conversation::tell::{self, Notice};
use crate::os::error::{Error, Status};
use crate::plugin::order;
use crate::plugin::scope::Scope;

pub trait FrontEnd: Send + Sync {
    /// Shows what the lead or a child is doing. It is an observer, so it can change nothing.
    fn show(&self, agent: &Agent, activity: &Activity);
    /// Shows what a plugin has to say.
    fn tell(&self, notice: Notice) {
        tell::print(notice);
    }

    /// Starts to take input, which it first offers to `steer`.
    fn listen(&self, agent: &Agent, steer: Steer) -> Result<(), Error>;
    /// Called before each `read`, when the agent is at rest.
    fn ready(&self, _: &Agent) {}

    /// Waits for input that `steer` did not take, or until `has_work` is true. `None` is the end.
    fn read(&self, cancel: &Cancel, has_work: &dyn Fn() -> bool) -> Option<Input>;
    /// Asks about a call. Returns `None` if nobody can answer.
    fn ask(&self, question: &str, cancel: &Cancel) -> Option<String>;
    /// A person has seen each turn fail. A program may look only at how the run ended.
    fn is_for_a_program(&self) -> bool {
        false
    }

    /// Called once, however the conversation ended.
    fn finish(&self, agent: &Agent, outcome: Result<Status, &Error>);
}

/// It is offered each input at once, even during a turn, and returns whether it took it.
pub type Steer = Box<dyn Fn(&Input) -> bool + Send>;

/// Shows a question and returns the answer, or `None` if nobody is there.
pub type Approver = Box<dyn Fn(&str, &Cancel) -> Option<String> + Send>;

pub fn install(scope: &mut Scope, front_end: Arc<dyn FrontEnd>) -> Result<(), String> {
    scope.observe(order::DISPLAY, move |agent, activity| front_end.show(agent, activity))
}

pub fn approver(front_end: Arc<dyn FrontEnd>) -> Approver {
    Box::new(move |question, cancel| front_end.ask(question, cancel))
}
