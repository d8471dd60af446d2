//! The outer loop: one turn for each thing that the person says.

pub mod display;
pub mod input;

use crate::agent::Agent;
use crate::conversation::input::Input;
use crate::os::error::{self, Error, Status};
use crate::os::ui;

const COMMANDS: &str = "\
/help     list the commands
/exit     leave";

pub fn run(agent: &mut Agent, task: Option<&str>) -> Result<Status, Error> {
    if let Some(task) = task {
        return answer(agent, task);
    }
    while let Some(input) = input::read() {
        match input {
            Input::Command(name) if name == "exit" => break,
            Input::Command(name) if name == "help" => ui::line(COMMANDS),
            Input::Command(name) => ui::warn(&input::no_such_command(&name)),
            // A failed turn does not end the conversation.
            Input::Message(text) => error::report_unless_fatal(answer(agent, &text))?,
        }
    }
    Ok(Status::Done)
}

fn answer(agent: &mut Agent, text: &str) -> Result<Status, Error> {
    let end = agent.run_turn(text)?;
    if let Some(advice) = end.advice() {
        ui::warn(advice);
    }
    Ok(end.status())
}
