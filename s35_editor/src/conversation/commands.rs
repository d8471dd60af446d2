//! The commands that the person can type, such as `/tree`.

use crate::agent::Agent;
use crate::conversation::{input, tell, tree};
use crate::os::error::Error;
use crate::plugin::command;
use crate::plugin::scope::Scope;
use crate::session::usage;

pub fn install(scope: &mut Scope) -> Result<(), String> {
    scope.add_command("help", "list the commands", command::showing(help))?;
    let draw = command::showing(|agent| tree::draw(agent.events()));
    scope.add_command("tree", "draw the session's turns and steps", draw)?;
    let sum = command::showing(|agent| usage::describe(agent.events()));
    scope.add_command("usage", "sum the session's tokens and cost", sum)?;
    let list = command::showing(|agent| agent.plugins().describe());
    scope.add_command("plugins", "list the plugins and what each adds", list)
}

fn help(agent: &Agent) -> String {
    let mut text = String::new();
    for (name, command) in agent.commands() {
        text += &format!("/{name:<12} {}\n", command.help);
    }
    text + "/exit         leave"
}

pub fn run(agent: &mut Agent, name: &str, rest: &str) -> Result<(), Error> {
    for (known, command) in agent.commands() {
        if known == name {
            return (command.run)(agent, rest);
        }
    }
    tell::warn(&input::no_such_command(name));
    Ok(())
}
