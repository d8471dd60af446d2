//! Turns the command line into plain values, or says what is wrong with it.

pub mod flag_list;
pub mod help;

use std::ffi::OsString;

use crate::conversation::input;
use crate::flags::Flags;
use crate::os::error::Error;
use crate::os::ui::Style;

pub struct Options {
    pub action: Action,
    pub style: Style,
    pub task: Option<String>,
}

pub enum Action {
    Converse,
    Demo,
    Print(String),
}

impl Options {
    pub fn parse(words: Vec<OsString>) -> Result<Options, Error> {
        let flags = Flags::parse(words, flag_list::FLAGS)?;
        let mut options = Options {
            action: action(&flags),
            style: Style { is_debug: flags.has("--debug"), is_demo: flags.has("--demo") },
            task: flags.task.clone(),
        };

        flags.check()?;
        if let Action::Converse = options.action {
            options.settle_input(&flags)?;
        }
        Ok(options)
    }

    /// Only a conversation reads standard input by itself.
    fn settle_input(&mut self, flags: &Flags) -> Result<(), Error> {
        if flags.attaches_input {
            self.task = Some(input::attach_to(self.task.as_deref().unwrap_or_default())?);
        } else if self.task.is_some() {
            input::warn_if_piped();
        }
        Ok(())
    }
}

fn action(flags: &Flags) -> Action {
    let mut action = Action::Converse;
    if flags.has("--demo") {
        action = Action::Demo;
    }
    if flags.has("--help") {
        action = Action::Print(help::render(flag_list::FLAGS));
    }
    action
}
