//! Turns the command line into plain values, or says what is wrong with it.

pub mod flag_list;
pub mod help;

use std::ffi::OsString;
use std::path::PathBuf;

use crate::agent::config::Config;
use crate::conversation::input;
use crate::features::permission::policy::{Mode, Policy};
use crate::features::permission::rules;
use crate::flags::Flags;
use crate::os::disk;
use crate::os::error::Error;
use crate::os::ui::Style;
use crate::session::SessionChoice;
use crate::session::store::Store;

pub struct Options {
    pub action: Action,
    pub style: Style,
    pub task: Option<String>,
    pub cwd: PathBuf,
    pub config: Config,
    pub policy: Policy,
    pub session: SessionChoice,
    pub user_folder: PathBuf,
}

pub enum Action {
    Converse,
    Demo,
    Print(String),
    Replay { log: PathBuf, request: Option<usize> },
}

impl Options {
    pub fn parse(words: Vec<OsString>) -> Result<Options, Error> {
        let flags = Flags::parse(words, flag_list::FLAGS)?;
        let mut options = Options {
            action: action(&flags)?,
            style: Style { is_debug: flags.has("--debug"), is_demo: flags.has("--demo") },
            task: flags.task.clone(),
            cwd: flags.value("--cwd").unwrap_or(".".into()).into(),
            policy: policy(&flags)?,
            config: config(&flags)?,
            session: session(&flags)?,
            user_folder: disk::user_folder(),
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

    pub fn store(&self) -> Store {
        Store::new(&self.user_folder, &self.cwd)
    }
}

fn action(flags: &Flags) -> Result<Action, Error> {
    let mut action = Action::Converse;
    let request = flags.number("--request")?.map(|number| number as usize);
    if let Some(log) = flags.value("--replay") {
        action = Action::Replay { log: log.into(), request };
    }
    if flags.has("--demo") {
        action = Action::Demo;
    }
    if flags.has("--help") {
        action = Action::Print(help::render(flag_list::FLAGS));
    }
    Ok(action)
}

fn config(flags: &Flags) -> Result<Config, Error> {
    Ok(Config {
        max_steps: flags.number("--max-steps")?.unwrap_or(50),
        is_plan: flags.has("--plan"),
    })
}

fn policy(flags: &Flags) -> Result<Policy, Error> {
    let mut policy = Policy { mode: Mode::Ask, rules: Vec::new() };
    for text in flags.values("--allow") {
        policy.rules.push(rules::parse(&text)?);
    }
    if flags.has("--yolo") {
        policy.mode = Mode::Yolo;
    }
    if flags.has("--plan") {
        policy.mode = Mode::Plan;
    }
    Ok(policy)
}

fn session(flags: &Flags) -> Result<SessionChoice, Error> {
    let log = flags.value("--transcript").map(PathBuf::from);
    let mut choice = SessionChoice::New(log.clone());
    if let Some(log) = flags.value("--resume") {
        choice = SessionChoice::Resume(log.into());
    }
    if flags.has("--continue") {
        choice = SessionChoice::Latest;
    }
    Ok(choice)
}
