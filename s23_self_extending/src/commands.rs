//! The commands that the person can type, such as `/tree`.

use crate::agent::Agent;
use crate::error::Error;
use crate::scope::Scope;
use crate::{tree, ui, usage};

/// It is given the rest of the line.
pub type Action = Box<dyn Fn(&mut Agent, &str) -> Result<(), Error> + Send + Sync>;

pub struct SlashCommand {
    pub help: &'static str,
    pub run: Action,
}

pub fn install(scope: &mut Scope) -> Result<(), String> {
    scope.command("help", "list the commands", showing(help))?;
    let draw = |agent: &Agent| tree::draw(agent.session.events());
    scope.command("tree", "draw the session's turns and steps", showing(draw))?;
    let sum = |agent: &Agent| usage::describe(agent.session.events(), agent.harness.options.prices);
    scope.command("usage", "sum the session's tokens and cost", showing(sum))?;
    let list = |agent: &Agent| agent.harness.plugins.describe();
    scope.command("plugins", "list the plugins and what each adds", showing(list))
}

/// A command that only prints something.
pub fn showing(text: fn(&Agent) -> String) -> Action {
    Box::new(move |agent, _| {
        ui::line(&text(agent));
        Ok(())
    })
}

fn help(agent: &Agent) -> String {
    let commands = agent.harness.commands.snapshot();
    let rows = commands.iter().map(|(name, command)| format!("/{name:<9}{}\n", command.help));
    rows.collect::<String>() + "/exit     leave"
}

pub fn run(agent: &mut Agent, name: &str, rest: &str) -> Result<(), Error> {
    match agent.harness.commands.get(name) {
        Some(command) => (command.run)(agent, rest)?,
        None => ui::warn(&format!("there is no command /{name}; /help lists them")),
    }
    Ok(())
}
