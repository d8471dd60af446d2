//! Turns the command line into plain values, or says what is wrong with it.

mod flags;
mod help;
pub mod rules;

use std::ffi::OsString;
use std::path::PathBuf;

use flags::{Flags, TASK};

use crate::agent::config::Config;
use crate::builtin::worlds::World;
use crate::goal::control::GoalConfig;
use crate::permission::policy::{Mode, Policy};
use crate::plumbing::error::Error;
use crate::plumbing::ui::Style;
use crate::plumbing::{disk, input};
use crate::profile::Profile;
use crate::session::SessionChoice;
use crate::session::store::Store;
use crate::workspace::sandbox::SandboxConfig;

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
    pub world: World,
    pub goal: GoalConfig,
    pub is_quiet: bool,
    pub max_cost: Option<f64>,
}

pub enum Action {
    Converse,
    Demo,
    Print(&'static str),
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
            report: report(&mut flags),
            profile: profile(&mut flags)?,
            world: world(&mut flags),
            goal: goal(&mut flags)?,
            is_quiet: flags.switch("--quiet"),
            max_cost: flags.dollars("--max-cost")?,
        };
        options.task = flags.task()?;
        options.config.is_one_shot = flags.has(TASK) || flags.has("--goal");
        if let World::Sandbox(sandbox) = &mut options.world {
            sandbox.log = options.session.named_log();
        }
        check(&flags)?;
        if flags.has("--fork") && options.only_reports() {
            return Err(Error::Usage("give --fork or a report alone, not both".into()));
        }
        if let Action::Converse = options.action {
            options.settle_input(&flags)?;
        }
        Ok(options)
    }

    /// Only a conversation reads standard input by itself.
    fn settle_input(&mut self, flags: &Flags) -> Result<(), Error> {
        if flags.has("-") {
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

fn action(flags: &mut Flags) -> Result<Action, Error> {
    let mut action = Action::Converse;
    let request = flags.number("--request")?.map(|number| number as usize);
    if let Some(log) = flags.value("--replay")? {
        action = Action::Replay { log: log.into(), request };
    }
    if flags.switch("--demo") {
        action = Action::Demo;
    }
    if flags.switch("--version") {
        action = Action::Print(help::VERSION);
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
        context_window: flags.number("--context-window")?.unwrap_or(128_000) as usize,
        is_one_shot: false,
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
    let at = flags.number("--at")?.map(|seq| seq as usize);
    if let Some(parent) = flags.value("--fork")? {
        choice = SessionChoice::Fork { parent: parent.into(), at, log };
    }
    Ok(choice)
}

fn report(flags: &mut Flags) -> Option<Report> {
    let prompt = flags.switch("--show-prompt").then_some(Report::Prompt);
    prompt.or(flags.switch("--context-report").then_some(Report::Context))
}

fn profile(flags: &mut Flags) -> Result<Profile, Error> {
    match flags.value("--profile")?.as_deref() {
        None | Some("full") => Ok(Profile::Full),
        Some("minimal") => Ok(Profile::Minimal),
        Some("readonly") => Ok(Profile::ReadOnly),
        Some(_) => Err(Error::Usage("--profile takes full, minimal or readonly".into())),
    }
}

fn world(flags: &mut Flags) -> World {
    let mut world = World::Local;
    let network = flags.switch("--allow-network");
    if flags.switch("--sandbox") {
        world = World::Sandbox(SandboxConfig { network, log: None, private: Vec::new() });
    }
    if flags.switch("--dry-run") {
        world = World::DryRun;
    }
    world
}

fn goal(flags: &mut Flags) -> Result<GoalConfig, Error> {
    let text = flags.value("--goal")?;
    let checks = flags.values("--check")?;
    // An empty command would pass.
    if text.iter().chain(&checks).any(|text| text.trim().is_empty()) {
        return Err(Error::Usage("--goal and --check cannot be empty".into()));
    }
    Ok(GoalConfig { text, checks, max_rounds: flags.number("--max-rounds")?.unwrap_or(5) })
}

/// Refuses flags that contradict each other, or that would be ignored.
fn check(flags: &Flags) -> Result<(), Error> {
    flags.at_most_one(&["--yolo", "--plan"])?;
    flags.at_most_one(&["--replay", TASK])?;
    flags.at_most_one(&["--demo", "--transcript", "--resume", "--continue", "--replay"])?;
    flags.needs("--request", "--replay")?;
    flags.at_most_one(&["--demo", "--replay", "--show-prompt", "--context-report"])?;
    flags.at_most_one(&["--show-prompt", TASK])?;
    flags.at_most_one(&["--sandbox", "--dry-run"])?;
    flags.needs("--allow-network", "--sandbox")?;
    flags.at_most_one(&["--goal", TASK, "--demo", "--replay"])?;
    flags.at_most_one(&["--check", "--plan"])?;
    flags.at_most_one(&["--check", "--dry-run"])?;
    // In a new conversation they wait for `/goal TEXT`.
    let is_new_conversation =
        ![TASK, "--resume", "--continue", "--fork"].iter().any(|flag| flags.has(flag));
    let has_terms = flags.has("--check") || flags.has("--max-rounds");
    if has_terms && !flags.has("--goal") && !is_new_conversation {
        return Err(Error::Usage("--check and --max-rounds need --goal".into()));
    }
    flags.at_most_one(&["--fork", "--resume", "--continue", "--demo", "--replay"])?;
    flags.needs("--at", "--fork")?;
    flags.at_most_one(&["--demo", TASK])
}
