//! Turns the command line into plain values, or says what is wrong with it.

pub mod flag_list;
pub mod help;

use std::env;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use harness_llm::Cancel;

use crate::agent::config::Config;
use crate::conversation::input;
use crate::evals::options;
use crate::features;
use crate::features::permission::policy::Policy;
use crate::features::permission::rules;
use crate::features::replies::Recording;
use crate::flags::{Flag, Flags, TASK};
use crate::os::disk;
use crate::os::error::Error;
use crate::os::ui::{self, Style};
use crate::profile::Profile;
use crate::session::store::Store;
use crate::session::{SessionChoice, ids};
use crate::settings::home::Home;
use crate::settings::keys::Key;
use crate::settings::trust::Consent;
use crate::settings::{Origin, Settings};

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
    pub model: Option<String>,
    pub read_dirs: Vec<PathBuf>,
    pub trials: u32,
    pub replies: Option<Recording>,
    /// What an eval hides from its agents.
    pub private: Vec<PathBuf>,
    /// Stops every agent that is started with these options.
    pub cancel: Cancel,
}

pub enum Action {
    Converse,
    Demo,
    Eval(PathBuf),
    ListSessions,
    Print(String),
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
        let mut flags = Flags::parse(words, &known_flags(), known_keys())?;
        let action = action(&flags)?;
        let cwd = PathBuf::from(flags.value("--cwd").unwrap_or(".".into()));
        let consent = match (flags.is_on("--trust"), &action) {
            (true, _) => Consent::Given,
            (false, Action::Converse | Action::Eval(_)) => Consent::Ask(ask),
            (false, _) => Consent::Withheld,
        };
        if let (Some(home), Action::Converse | Action::Eval(_) | Action::ShowSettings) =
            (home, &action)
        {
            let workspace = cwd.canonicalize().ok().filter(|folder| folder.is_dir());
            let workspace = workspace
                .ok_or(Error::Usage(format!("--cwd {} is not a folder", cwd.display())))?;
            flags.settings = Settings::load(home, &workspace, consent, &flags.settings)?;
        }
        let mut options = Options {
            action,
            style: Style {
                is_debug: flags.is_on("--debug"),
                is_demo: flags.has("--demo"),
                is_data_only: false,
            },
            task: flags.task.clone(),
            read_dirs: read_dirs(&flags, &cwd)?,
            cwd,
            policy: rules::policy(&flags)?,
            config: config(&flags)?,
            session: session(&flags)?,
            user_folder: disk::user_folder(),
            report: report(&flags),
            profile: profile(&flags)?,
            flags: flags.clone(),
            model: model(&flags)?,
            trials: flags.number("--trials")?.unwrap_or(1),
            replies: None,
            private: Vec::new(),
            cancel: Cancel::default(),
        };

        options.config.is_one_shot = flags.has(TASK) && !flags.has("--interactive");
        options.find_logs()?;

        flags.check()?;
        options::settle(&mut options, &flags)?;
        if flags.has("--fork") && options.only_reports() {
            return Err(Error::Usage("give --fork or a report alone, not both".into()));
        }
        if let Action::Converse = options.action {
            options.settle_input(&flags)?;
            options.style.is_data_only = flags.has("--json");
        }
        Ok(options)
    }

    /// Wherever a flag takes a log, it takes a session's id too.
    fn find_logs(&mut self) -> Result<(), Error> {
        let store = self.store();
        if let SessionChoice::Resume(log) | SessionChoice::Fork { parent: log, .. } =
            &mut self.session
        {
            *log = ids::find(&store, log)?;
        }
        if let Action::Replay { log, .. } = &mut self.action {
            *log = ids::find(&store, log)?;
        }
        Ok(())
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

/// This can be told even of a command line that is wrong.
pub fn asks_for_json() -> bool {
    env::args_os().take_while(|word| word != "--").any(|word| word == "--json")
}

fn known_flags() -> Vec<Flag> {
    let of_features = features::ALL.iter().flat_map(|feature| feature.flags);
    flag_list::FLAGS.iter().chain(of_features).chain(options::FLAGS).copied().collect()
}

fn known_keys() -> Vec<Key> {
    let of_features = features::ALL.iter().flat_map(|feature| feature.keys);
    let mut keys: Vec<Key> = flag_list::KEYS.iter().chain(of_features).copied().collect();
    keys.sort_by_key(|key| key.name);
    keys
}

fn action(flags: &Flags) -> Result<Action, Error> {
    let mut action = Action::Converse;
    let request = flags.number("--request")?.map(|number| number as usize);
    if let Some(log) = flags.value("--replay") {
        action = Action::Replay { log: log.into(), request };
    }
    if let Some(folder) = flags.value("--eval") {
        action = Action::Eval(folder.into());
    }
    if flags.is_on("--show-settings") {
        action = Action::ShowSettings;
    }
    if flags.is_on("--sessions") {
        action = Action::ListSessions;
    }
    if flags.is_on("--demo") {
        action = Action::Demo;
    }
    if flags.is_on("--version") {
        action = Action::Print(help::VERSION.into());
    }
    if flags.is_on("--help") {
        action = Action::Print(help::render(&known_flags()));
    }
    Ok(action)
}

fn config(flags: &Flags) -> Result<Config, Error> {
    Ok(Config {
        max_steps: flags.number("--max-steps")?.unwrap_or(50),
        is_plan: flags.is_on("--plan"),
        starts_in_plan: flags.is_on("--plan"),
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
    if flags.is_on("--continue") {
        choice = SessionChoice::Latest;
    }
    let at = flags.number("--at")?.map(|seq| seq as usize);
    if let Some(parent) = flags.value("--fork") {
        choice = SessionChoice::Fork { parent: parent.into(), at, log };
    }
    Ok(choice)
}

fn report(flags: &Flags) -> Option<Report> {
    let prompt = flags.is_on("--show-prompt").then_some(Report::Prompt);
    prompt.or(flags.is_on("--context-report").then_some(Report::Context))
}

fn profile(flags: &Flags) -> Result<Profile, Error> {
    match flags.value("--profile").as_deref() {
        None | Some("full") => Ok(Profile::Full),
        Some("minimal") => Ok(Profile::Minimal),
        Some("readonly") => Ok(Profile::ReadOnly),
        Some(_) => Err(flags.fault("--profile", "takes full, minimal or readonly")),
    }
}

fn model(flags: &Flags) -> Result<Option<String>, Error> {
    match flags.value("--model") {
        Some(name) if name.trim().is_empty() => Err(flags.fault("--model", "cannot be empty")),
        name => Ok(name),
    }
}

/// A relative path in a file starts at that file's project, and no shell has expanded its `~`.
fn read_dirs(flags: &Flags, workspace: &Path) -> Result<Vec<PathBuf>, Error> {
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
