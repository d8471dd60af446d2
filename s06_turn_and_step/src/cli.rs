//! Turns the command line into plain values, or says what is wrong with it.

mod flags;
mod help;
pub mod rules;

use std::ffi::OsString;
use std::path::PathBuf;

use flags::{Flags, TASK};

use crate::agent::config::Config;
use crate::permission::policy::{Mode, Policy};
use crate::plumbing::error::Error;
use crate::plumbing::ui::Style;
use crate::plumbing::{disk, input};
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
    Print(&'static str),
    Replay { log: PathBuf, request: Option<usize> },
}

impl Options {
    pub fn parse(words: Vec<OsString>) -> Result<Options, Error> {
        let mut flags = Flags::new(words);
        let mut options = Options {
            action: action(&mut flags)?,
            style: Style { is_debug: flags.switch("--debug"), is_demo: flags.has("--demo") },
            task: None,
            cwd: flags.value("--cwd")?.unwrap_or(".".into()).into(),
            policy: policy(&mut flags)?,
            config: config(&mut flags)?,
            session: session(&mut flags)?,
            user_folder: disk::user_folder(),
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

    pub fn store(&self) -> Store {
        Store::new(&self.user_folder, &self.cwd)
    }
}

fn action(flags: &mut Flags) -> Result<Action, Error> {
    let mut action = Action::Converse;
    let request = flags.number("--request")?.map(|number| number as usize);
    if let Some(log) = flags.value("--replay")? {
        action = Action::Replay { log: log.into(), request };
    }
    if flags.switch("--demo") {
        action = Action::Demo;
    }
    if flags.switch("--help") || flags.switch("-h") {
        action = Action::Print(help::HELP);
    }
    Ok(action)
}

fn config(flags: &mut Flags) -> Result<Config, Error> {
    Ok(Config {
        max_steps: flags.number("--max-steps")?.unwrap_or(50),
        is_plan: flags.has("--plan"),
    })
}

fn policy(flags: &mut Flags) -> Result<Policy, Error> {
    let mut policy = Policy { mode: Mode::Ask, rules: Vec::new() };
    for text in flags.values("--allow")? {
        policy.rules.push(rules::parse(&text)?);
    }
    if flags.switch("--yolo") {
        policy.mode = Mode::Yolo;
    }
    if flags.switch("--plan") {
        policy.mode = Mode::Plan;
    }
    Ok(policy)
}

fn session(flags: &mut Flags) -> Result<SessionChoice, Error> {
    let log = flags.value("--transcript")?.map(PathBuf::from);
    let mut choice = SessionChoice::New(log.clone());
    if let Some(log) = flags.value("--resume")? {
        choice = SessionChoice::Resume(log.into());
    }
    if flags.switch("--continue") {
        choice = SessionChoice::Latest;
    }
    Ok(choice)
}

/// Refuses flags that contradict each other, or that would be ignored.
fn check(flags: &Flags) -> Result<(), Error> {
    flags.at_most_one(&["--yolo", "--plan"])?;
    flags.at_most_one(&["--replay", TASK])?;
    flags.at_most_one(&["--demo", "--transcript", "--resume", "--continue", "--replay"])?;
    flags.needs("--request", "--replay")?;
    flags.at_most_one(&["--demo", TASK])
}
