//! The outer loop: one turn for each thing that the person says.

pub mod commands;
pub mod display;
pub mod input;
pub mod keyboard;
pub mod replay;
pub mod tell;
pub mod trace;
pub mod tree;
pub mod wake;

use crate::agent::Agent;
use crate::agent::inbox::Inbox;
use crate::agent::turn_end::TurnEnd;
use crate::conversation::input::Input;
use crate::conversation::keyboard::Keyboard;
use crate::os::error::{self, Error, Status};
use crate::os::signals;
use crate::plugin::command;
use crate::session::records::Source;

pub fn run(agent: &mut Agent, keyboard: &Keyboard, task: Option<&str>) -> Result<Status, Error> {
    signals::cancel_on_ctrl_c(agent.cancel())?;
    let inbox = agent.inbox().clone();
    keyboard.listen(move |input| steer(&inbox, input));
    if let Some(task) = task {
        agent.inbox().say(Source::User, task);
    }
    if agent.config().is_one_shot {
        return answer(agent);
    }
    let first_event = agent.events().len();
    while let Some(input) = keyboard.read(agent.cancel(), &|| wake::is_due(agent)) {
        match input {
            Input::Command(name, rest) if name == "exit" && rest.is_empty() => break,
            Input::Command(name, rest) if name == "exit" => command::refuse_words(&rest),
            Input::Command(name, rest) => {
                error::report_unless_fatal(commands::run(agent, &name, &rest))?
            }
            // A failed turn does not end the conversation.
            Input::Message(text) => {
                agent.inbox().say(Source::User, &text);
                error::report_unless_fatal(answer(agent))?;
            }
            Input::Woken => {
                error::report_unless_fatal(answer(agent))?;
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
    Ok(if agent.cancel().is_cancelled() { Status::Cancelled } else { Status::Done })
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

fn answer(agent: &mut Agent) -> Result<Status, Error> {
    let end = agent.run_turn()?;
    if let Some(advice) = end.advice() {
        tell::warn(advice);
    }
    Ok(end.status())
}
