//! The outer loop: one turn for each thing that the person says.

use crate::agent::Agent;
use crate::error::Error;
use crate::turn_end::TurnEnd;
use crate::{input, question, ui};

const COMMANDS: &str = "\
/help     list the commands
/exit     leave";

/// Returns the exit status.
pub fn run(agent: &mut Agent) -> Result<u8, Error> {
    if let Some(task) = agent.options.task.clone() {
        let _typed = input::is_terminal().then(question::listen);
        return Ok(agent.run_turn(&task)?.report());
    }
    let lines = question::listen();
    while !ui::is_closed() {
        if input::is_terminal() {
            ui::prompt("> ");
        }
        let Ok(line) = lines.recv() else { break };
        let outcome = match input::as_command(&line) {
            Some(("exit", _)) => break,
            Some((name, _)) => run_command(name).map(|()| 0),
            None if line.trim().is_empty() => continue,
            None => agent.run_turn(&line).map(TurnEnd::report),
        };
        match outcome {
            Ok(_) => {}
            Err(error @ Error::Fatal(_)) => return Err(error),
            // A failed turn does not end the conversation.
            Err(error) => _ = error.report(),
        }
    }
    Ok(0)
}

fn run_command(name: &str) -> Result<(), Error> {
    match name {
        "help" => ui::line(COMMANDS),
        _ => ui::warn(&format!("there is no command /{name}; /help lists them")),
    }
    Ok(())
}
