//! The commands that the person can type, such as `/tree`.

use crate::agent::Agent;
use crate::conversation::{input, tree};
use crate::os::error::Error;
use crate::os::ui;
use crate::session::usage;

const COMMANDS: &str = "\
/help     list the commands
/tree     draw the session's turns and steps
/usage    sum the session's tokens and cost
/exit     leave";

pub fn run(agent: &mut Agent, name: &str) -> Result<(), Error> {
    match name {
        "help" => ui::line(COMMANDS),
        "tree" => ui::line(&tree::draw(agent.events())),
        "usage" => ui::line(&usage::describe(agent.events())),
        _ => ui::warn(&input::no_such_command(name)),
    }
    Ok(())
}
