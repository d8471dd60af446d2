//! The commands that the person can type, such as `/tree`.

use crate::agent::Agent;
use crate::conversation::{input, tree};
use crate::features::{compaction, tasks};
use crate::os::error::Error;
use crate::os::ui;
use crate::session::{latest, usage};

const COMMANDS: &str = "\
/help     list the commands
/compact  summarise the conversation so far; any words after it say what to keep
/tasks    show the model's task list
/tree     draw the session's turns and steps
/usage    sum the session's tokens and cost
/exit     leave";

pub fn run(agent: &mut Agent, name: &str, rest: &str) -> Result<(), Error> {
    let is_known = COMMANDS.contains(&format!("/{name} "));
    match name {
        "compact" => compaction::command(agent, rest)?,
        _ if is_known && !rest.is_empty() => {
            ui::warn(&format!("not run: /{name} cannot take `{rest}`"))
        }
        "help" => ui::line(COMMANDS),
        "tasks" => ui::line(&tasks::render(latest::tasks(agent.events()))),
        "tree" => ui::line(&tree::draw(agent.events())),
        "usage" => ui::line(&usage::describe(agent.events())),
        _ => ui::warn(&input::no_such_command(name)),
    }
    Ok(())
}
