//! Turns the command line into plain values, or says what is wrong with it.

pub mod flag_list;
pub mod help;

use std::ffi::OsString;
use std::path::PathBuf;

use crate::agent::config::Config;
use crate::conversation::input;
use crate::features;
use crate::features::permission::policy::Policy;
use crate::features::permission::rules;
use crate::flags::{Flag, Flags, TASK};
use crate::os::disk;
use crate::os::error::Error;
use crate::os::ui::Style;
use crate::profile::Profile;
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
    pub report: Option<Report>,
    pub profile: Profile,
    /// For the features, each of which reads its own.
    pub flags: Flags,
}

pub enum Action {
    Converse,
    Demo,
    Print(String),
    Replay { log: PathBuf, request: Option<usize> },
}

/// What to print at the end of a run.
#[derive(Clone, Copy)]
pub enum Report {
    Prompt,
    Context,
}

impl Options {
    pub fn parse(words: Vec<OsString>) -> Result<Options, Error> {
        let flags = Flags::parse(words, &known_flags())?;
        let mut options = Options {
            action: action(&flags)?,
            style: Style { is_debug: flags.has("--debug"), is_demo: flags.has("--demo") },
            task: flags.task.clone(),
            cwd: flags.value("--cwd").unwrap_or(".".into()).into(),
            policy: rules::policy(&flags)?,
            config: config(&flags)?,
            session: session(&flags)?,
            user_folder: disk::user_folder(),
            report: report(&flags),
            profile: profile(&flags)?,
            flags: flags.clone(),
        };

        options.config.is_one_shot = flags.has(TASK);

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
        } else if self.config.is_one_shot {
            input::warn_if_piped();
        }
        Ok(())
    }

    pub fn store(&self) -> Store {
        Store::new(&self.user_folder, &self.cwd)
    }

    /// Whether the run only prints something, and so needs no log of its own.
    pub fn only_reports(&self) -> bool {
        match self.report {
            Some(Report::Prompt) => true,
            Some(Report::Context) => !self.config.is_one_shot,
            None => false,
        }
    }
}

fn known_flags() -> Vec<Flag> {
    let of_features = features::ALL.iter().flat_map(|feature| feature.flags);
    flag_list::FLAGS.iter().chain(of_features).copied().collect()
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
        action = Action::Print(help::render(&known_flags()));
    }
    Ok(action)
}

fn config(flags: &Flags) -> Result<Config, Error> {
    Ok(Config {
        max_steps: flags.number("--max-steps")?.unwrap_or(50),
        is_plan: flags.has("--plan"),
        context_window: flags.number("--context-window")?.unwrap_or(128_000) as usize,
        is_one_shot: false,
    })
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

fn report(flags: &Flags) -> Option<Report> {
    let prompt = flags.has("--show-prompt").then_some(Report::Prompt);
    prompt.or(flags.has("--context-report").then_some(Report::Context))
}

fn profile(flags: &Flags) -> Result<Profile, Error> {
    match flags.value("--profile").as_deref() {
        None | Some("full") => Ok(Profile::Full),
        Some("minimal") => Ok(Profile::Minimal),
        Some("readonly") => Ok(Profile::ReadOnly),
        Some(_) => Err(Error::Usage("--profile takes full, minimal or readonly".into())),
    }
}
