//! Turns the command line into plain values, or says what is wrong with it.

mod flags;
mod help;
pub mod listing;
pub mod rules;

use std::env;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use flags::{Flags, TASK};

use crate::agent::config::Config;
use crate::builtin::worlds::World;
use crate::goal::control::GoalConfig;
use crate::permission::policy::{Mode, Policy};
use crate::plumbing::error::Error;
use crate::plumbing::ui::{self, Style};
use crate::plumbing::{disk, input};
use crate::profile::Profile;
use crate::session::SessionChoice;
use crate::session::store::Store;
use crate::settings::home::Home;
use crate::settings::trust::Consent;
use crate::settings::{Origin, Settings};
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
    pub model: Option<String>,
    pub read_dirs: Vec<PathBuf>,
    /// Every layer, for the keys that no flag has.
    pub settings: Settings,
}

pub enum Action {
    Converse,
    Demo,
    Print(&'static str),
    Replay { log: PathBuf, request: Option<usize> },
    ShowSettings,
}

/// What to print at the end of a run.
#[derive(Clone, Copy)]
pub enum Report {
    Prompt,
    Context,
}

impl Options {
    /// From the flags alone.
    pub fn parse(words: Vec<OsString>) -> Result<Options, Error> {
        Options::load(words, None, &|_| false)
    }

    /// From the flags, over the files of `home` and of the project. `ask` puts a question of trust.
    pub fn load(
        words: Vec<OsString>,
        home: Option<Home>,
        ask: &dyn Fn(&str) -> bool,
    ) -> Result<Options, Error> {
        let mut flags = Flags::new(words);
        let action = action(&mut flags)?;
        let cwd = PathBuf::from(flags.value("--cwd")?.unwrap_or(".".into()));
        let consent = match (flags.switch("--trust"), &action) {
            (true, _) => Consent::Given,
            (false, Action::Converse) => Consent::Ask(ask),
            (false, _) => Consent::Withheld,
        };
        if let (Some(home), Action::Converse | Action::ShowSettings) = (home, &action) {
            let workspace = cwd.canonicalize().ok().filter(|folder| folder.is_dir());
            let workspace = workspace
                .ok_or(Error::Usage(format!("--cwd {} is not a folder", cwd.display())))?;
            flags.settings = Settings::load(home, &workspace, consent)?;
        }
        let mut options = Options {
            action,
            style: Style { is_debug: flags.switch("--debug"), is_demo: flags.has("--demo") },
            task: None,
            read_dirs: read_dirs(&mut flags, &cwd)?,
            cwd,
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
            model: model(&mut flags)?,
            settings: Settings::default(),
        };
        options.settings = flags.settings.clone();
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
    if flags.switch("--show-settings") {
        action = Action::ShowSettings;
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
        is_plan: flags.switch("--plan"),
        context_window: flags.number("--context-window")?.unwrap_or(128_000) as usize,
        is_one_shot: false,
    })
}

fn policy(flags: &mut Flags) -> Result<Policy, Error> {
    flags.values("--allow")?;
    let mut policy = Policy { mode: Mode::Ask, rules: rules::from_settings(&flags.settings)? };
    // Taken first, since it beats a `yolo` in a file. Plan mode can end, so `Config` holds it.
    flags.switch("--plan");
    if flags.switch("--yolo") {
        policy.mode = Mode::Yolo;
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
        Some(_) => Err(flags.fault("--profile", "takes full, minimal or readonly")),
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

fn model(flags: &mut Flags) -> Result<Option<String>, Error> {
    match flags.value("--model")? {
        Some(name) if name.trim().is_empty() => Err(flags.fault("--model", "cannot be empty")),
        name => Ok(name),
    }
}

/// A relative path in a file starts at that file's project, and no shell has expanded its `~`.
fn read_dirs(flags: &mut Flags, workspace: &Path) -> Result<Vec<PathBuf>, Error> {
    flags.values("--read-dir")?;
    let mut folders = Vec::new();
    for setting in flags.settings.all("read-dir") {
        let text = setting.text();
        let path = match Path::new(&text).strip_prefix("~") {
            Ok(rest) => env::home_dir().unwrap_or_default().join(rest),
            Err(_) if setting.origin == Origin::Flag => PathBuf::from(&text),
            Err(_) => setting.base.as_deref().unwrap_or(workspace).join(&text),
        };
        match path.canonicalize() {
            Ok(folder) if folder.is_dir() => folders.push(folder),
            _ if setting.origin == Origin::Flag => {
                return Err(setting.fault(&format!("{text} is not a folder")));
            }
            _ => ui::warn(&format!("{}: {text} is not a folder", setting.place)),
        }
    }
    Ok(folders)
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
    flags.at_most_one(&[
        "--show-settings",
        TASK,
        "--goal",
        "--demo",
        "--replay",
        "--show-prompt",
    ])?;
    flags.at_most_one(&["--show-settings", "--context-report"])?;
    flags.at_most_one(&["--trust", "--demo", "--replay"])?;
    flags.at_most_one(&["--demo", TASK])
}
