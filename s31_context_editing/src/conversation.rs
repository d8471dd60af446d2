//! The outer loop: one turn for each thing that the person says.

pub mod commands;
pub mod display;
pub mod front_end;
pub mod input;
pub mod keyboard;
pub mod replay;
pub mod sessions;
pub mod tell;
pub mod trace;
pub mod tree;
pub mod wake;

use crate::agent::Agent;
use crate::agent::inbox::Inbox;
use crate::agent::turn_end::TurnEnd;
use crate::conversation::front_end::FrontEnd;
use crate::conversation::input::Input;
use crate::os::error::{self, Error, Status};
use crate::plugin::command;
use crate::session::records::Source;

pub fn run(
    agent: &mut Agent,
    front_end: &dyn FrontEnd,
    task: Option<&str>,
) -> Result<Status, Error> {
    let inbox = agent.inbox().clone();
    front_end.listen(agent, Box::new(move |input| steer(&inbox, input)))?;
    if let Some(task) = task {
        agent.inbox().say(Source::User, task);
    }
    if agent.config().is_one_shot {
        return answer(agent);
    }
    let first_event = agent.events().len();
    let mut worst = Ok(Status::Done);
    loop {
        front_end.ready(agent);
        let Some(input) = front_end.read(agent.cancel(), &|| wake::is_due(agent)) else { break };
        match input {
            Input::Command(name, rest) if name == "exit" && rest.is_empty() => break,
            Input::Command(name, rest) if name == "exit" => command::refuse_words(&rest),
            Input::Command(name, rest) => {
                error::report_unless_fatal(commands::run(agent, &name, &rest))?
            }
            // A failed turn does not end the conversation.
            Input::Message(text) => {
                agent.inbox().say(Source::User, &text);
                answer_and_go_on(agent, &mut worst)?;
            }
            Input::Woken => {
                answer_and_go_on(agent, &mut worst)?;
                wake::warn_at_limit(agent);
            }
        }
        // Piped input is a script, and Ctrl-C stops all of it.
        if input::is_terminal() {
            agent.cancel().reset();
        }
    }
    if agent.events()[first_event..].iter().any(|event| TurnEnd::MaxCost.is_reason_of(event)) {
        return Ok(Status::StoppedShort);
    }
    if agent.cancel().is_cancelled() {
        return Ok(Status::Cancelled);
    }
    if front_end.is_for_a_program() { worst } else { Ok(Status::Done) }
}

/// A typed message goes straight to the inbox, even in the middle of a turn. Returns false for
/// a command, which waits until the agent is idle.
fn steer(inbox: &Inbox, input: &Input) -> bool {
    if let Input::Command(name, rest) = input
        && name == "goal"
        && rest == "pause"
    {
        // Pause at once, since the agent is not idle until the goal has ended.
        inbox.request_pause();
    }
    let Input::Message(text) = input else { return false };
    inbox.say(Source::User, text);
    true
}

/// Keeps in `worst` the first turn that failed, or else that one stopped short.
fn answer_and_go_on(agent: &mut Agent, worst: &mut Result<Status, Error>) -> Result<(), Error> {
    let outcome = answer(agent);
    if worst.is_ok() {
        match &outcome {
            Err(error) => *worst = Err(Error::Fatal(format!("a turn failed: {error}"))),
            Ok(Status::StoppedShort) => *worst = Ok(Status::StoppedShort),
            Ok(_) => {}
        }
    }
    error::report_unless_fatal(outcome)
}

fn answer(agent: &mut Agent) -> Result<Status, Error> {
    let end = agent.run_turn()?;
    if let Some(advice) = end.advice() {
        tell::warn(advice);
    }
    Ok(end.status())
}
