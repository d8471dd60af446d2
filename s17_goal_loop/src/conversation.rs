//! The outer loop: one turn for each thing that the person says.

use std::io;
use std::sync::mpsc::{Receiver, RecvTimeoutError};

use harness_llm::Cancel;

use crate::agent::Agent;
use crate::error::Error;
use crate::turn_end::TurnEnd;
use crate::{commands, input, steering, ui};

/// Returns the exit status.
pub fn run(agent: &mut Agent) -> Result<u8, Error> {
    cancel_on_ctrl_c(&agent.cancel).map_err(|error| format!("cannot catch Ctrl-C: {error}"))?;
    if agent.harness.options.is_one_shot() {
        if let Some(task) = &agent.harness.options.task {
            agent.inbox.say("user", task);
        }
        let _typed = input::is_terminal().then(|| steering::listen(agent.inbox.clone()));
        return Ok(agent.run_turn()?.report());
    }
    let lines = steering::listen(agent.inbox.clone());
    while !ui::is_closed() {
        steering::set_idle(true);
        let Some(line) = wait(agent, &lines) else { break };
        steering::set_idle(false);
        let outcome = match input::as_command(&line) {
            Some(("exit", _)) => break,
            Some((name, rest)) => commands::run(agent, name, rest).map(|()| 0),
            None => answer(agent, &line),
        };
        match outcome {
            Ok(_) => {}
            Err(error @ Error::Fatal(_)) => return Err(error),
            // A failed turn does not end the conversation.
            Err(error) => _ = error.report(),
        }
        // Piped input is a script, and Ctrl-C stops all of it.
        if input::is_terminal() {
            agent.cancel.reset();
        }
    }
    Ok(if agent.cancel.is_cancelled() { 130 } else { 0 })
}

/// Ctrl-C only raises the flag. A second one, while the flag is still up, exits at once.
fn cancel_on_ctrl_c(cancel: &Cancel) -> io::Result<()> {
    let ctrl_c = signal_hook::consts::SIGINT;
    signal_hook::flag::register_conditional_shutdown(ctrl_c, 130, cancel.flag())?;
    signal_hook::flag::register(ctrl_c, cancel.flag()).map(drop)
}

/// The next line, which is empty if the inbox spoke first. `None` at the end of input or Ctrl-C.
fn wait(agent: &Agent, lines: &Receiver<String>) -> Option<String> {
    let prompts = input::is_terminal() && !agent.inbox.wants_answer();
    if prompts {
        ui::prompt("> ");
    }
    while !agent.cancel.is_cancelled() {
        if agent.inbox.wants_answer() {
            if prompts && steering::is_idle() {
                // The message was not typed, so no Enter has ended the prompt's line.
                ui::note("");
            }
            return Some(String::new());
        }
        match lines.recv_timeout(Cancel::TICK) {
            Ok(line) => return Some(line),
            Err(RecvTimeoutError::Disconnected) if !agent.inbox.wants_answer() => break,
            Err(_) => {}
        }
    }
    if input::is_terminal() {
        ui::note("");
    }
    None
}

fn answer(agent: &mut Agent, line: &str) -> Result<u8, Error> {
    if !line.trim().is_empty() {
        agent.inbox.say("user", line);
    }
    if agent.inbox.wants_answer() { agent.run_turn().map(TurnEnd::report) } else { Ok(0) }
}
