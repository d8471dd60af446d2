//! Turns the command line into plain values, or says what is wrong with it.

mod flags;
mod help;

use std::ffi::OsString;
use std::path::PathBuf;

use flags::{Flags, TASK};

use crate::agent::config::Config;
use crate::plumbing::error::Error;
use crate::plumbing::input;
use crate::plumbing::ui::Style;

pub struct Options {
    pub action: Action,
    pub style: Style,
    pub task: Option<String>,
    pub cwd: PathBuf,
    pub config: Config,
}

pub enum Action {
    Converse,
    Demo,
    Print(&'static str),
}

impl Options {
    pub fn parse(words: Vec<OsString>) -> Result<Options, Error> {
        let mut flags = Flags::new(words);
        let mut options = Options {
            action: action(&mut flags),
            style: Style { is_debug: flags.switch("--debug"), is_demo: flags.has("--demo") },
            task: None,
            cwd: flags.value("--cwd")?.unwrap_or(".".into()).into(),
            config: config(&mut flags)?,
        };
        options.task = flags.task()?;
        check(&flags)?;
        if let Action::Converse = options.action {
            options.settle_input(&flags)?;
        }
        Ok(options)
    }

    /// Only a conversation reads standard input by itself.
    fn settle_input(&mut self, flags: &Flags) -> Result<(), Error> {
        if flags.has("-") {
            self.task = Some(input::attach_to(self.task.as_deref().unwrap_or_default())?);
        } else if self.task.is_some() {
            input::warn_if_piped();
        }
        Ok(())
    }
}

fn action(flags: &mut Flags) -> Action {
    let mut action = Action::Converse;
    if flags.switch("--demo") {
        action = Action::Demo;
    }
    if flags.switch("--help") || flags.switch("-h") {
        action = Action::Print(help::HELP);
    }
    action
}

fn config(flags: &mut Flags) -> Result<Config, Error> {
    Ok(Config {
        max_steps: flags.number("--max-steps")?.unwrap_or(50),
        is_yolo: flags.switch("--yolo"),
    })
}

/// Refuses flags that contradict each other, or that would be ignored.
fn check(flags: &Flags) -> Result<(), Error> {
    flags.at_most_one(&["--demo", TASK])
}
