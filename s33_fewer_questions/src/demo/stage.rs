//! What the demos share. It builds the same agent as a live run, around a scripted model.

#![allow(dead_code, reason = "no one demo needs all of it")]

use std::collections::VecDeque;
use std::ffi::OsString;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant, SystemTime, UNIX_EPOCH};
use std::{env, fs, io, thread};

use harness_llm::{Cancel, Scripted};

use crate::agent::Agent;
use crate::agent::client::Client;
use crate::agent::inbox::Inbox;
use crate::agent::turn_end::TurnEnd;
use crate::cli::Options;
use crate::conversation::commands;
use crate::conversation::front_end::Approver;
use crate::conversation::front_end::plain::Plain;
use crate::conversation::input::Input;
use crate::os::error::Error;
use crate::os::sync::lock;
use crate::os::{git, ui};
use crate::plugin::Plugin;
use crate::session::records::Source;
use crate::settings::home::Home;
use crate::start;

pub struct Stage {
    /// The workspace: a temporary folder that goes when the stage does.
    pub folder: PathBuf,
    answers: Arc<Mutex<VecDeque<&'static str>>>,
}

impl Stage {
    pub fn new() -> Result<Stage, Error> {
        let now = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_nanos();
        let folder = env::temp_dir().join(format!("harness-demo-{}-{now}", std::process::id()));
        fs::create_dir(&folder).map_err(trouble)?;
        let folder = folder.canonicalize().map_err(trouble)?;
        Ok(Stage { folder, answers: Arc::default() })
    }

    /// What the person will say to the next questions.
    pub fn will_answer(&self, answers: &[&'static str]) {
        lock(&self.answers).extend(answers);
    }

    fn approver(&self) -> Approver {
        let answers = Arc::clone(&self.answers);
        let folder = format!("{}/", self.folder.display());
        Box::new(move |question, _| {
            let answer = lock(&answers).pop_front()?;
            ui::line(&format!("{question}{answer}").replace(&folder, ".../"));
            Some(answer.into())
        })
    }

    /// Takes the demo's logs, in place of the reader's own folder.
    pub fn user_folder(&self) -> PathBuf {
        self.folder.with_extension("user")
    }

    pub fn write(&self, path: &str, text: &str) -> Result<(), Error> {
        let path = self.folder.join(path);
        path.parent().map_or(Ok(()), fs::create_dir_all).map_err(trouble)?;
        fs::write(path, text).map_err(trouble)
    }

    /// Makes the workspace a repository, with its files in one commit.
    pub fn commit_all(&self) -> Result<(), Error> {
        let commit = "-c user.name=demo -c user.email=demo@localhost commit --no-gpg-sign -m Start";
        for line in ["init --initial-branch=main", "add --all", commit] {
            git::text(&self.folder, &line.split(' ').collect::<Vec<_>>(), &Cancel::default())
                .map_err(Error::Fatal)?;
        }
        Ok(())
    }

    /// A file that does not exist reads as `None`.
    pub fn read(&self, path: &str) -> Option<String> {
        fs::read_to_string(self.folder.join(path)).ok()
    }

    pub fn agent(&self, model: &Scripted, flags: &[&str]) -> Result<Agent, Error> {
        let mut options = Options::parse(flags.iter().map(OsString::from).collect())?;
        options.cwd = self.folder.join(&options.cwd);
        options.user_folder = self.user_folder();
        let client = Client::new(Box::new(model.clone()));
        start::agent(&options, client, self.approver(), Arc::new(Plain::default()))
    }

    /// Reads `home/settings.json` as the user's file, and the project's. Questions go to `will_answer`.
    pub fn options(&self, flags: &[&str]) -> Result<Options, Error> {
        let home = Home {
            folder: self.folder.join("home"),
            user: self.folder.clone(),
            sources: Default::default(),
        };
        let mut words = vec!["--cwd".into(), self.folder.clone().into_os_string()];
        words.extend(flags.iter().map(OsString::from));
        let ask = |question: &str| {
            self.approver()(&self.without_folder(question), &Cancel::default())
                .is_some_and(|answer| answer == "y")
        };
        let options = Options::load(words, Some(home), &ask)?;
        Ok(Options { user_folder: self.user_folder(), ..options })
    }

    pub fn agent_with_settings(&self, model: &Scripted, flags: &[&str]) -> Result<Agent, Error> {
        start::agent(
            &self.options(flags)?,
            Client::new(Box::new(model.clone())),
            self.approver(),
            Arc::new(Plain::default()),
        )
    }

    /// The folder's name differs from run to run.
    pub fn without_folder(&self, text: &str) -> String {
        text.replace(&format!("{}/", self.folder.display()), "")
    }

    pub fn scene(&self, title: &str) {
        ui::line(&format!("\n== {title}"));
    }

    /// Types `text` as the person would.
    pub fn say(&self, agent: &mut Agent, text: &str) -> Result<TurnEnd, Error> {
        ui::line(&format!("> {text}"));
        agent.inbox().say(Source::User, text);
        agent.run_turn()
    }

    /// Waits, as an idle conversation does, for something in the inbox that wants an answer.
    pub fn wait_for_news(inbox: &Inbox) {
        let deadline = Instant::now() + Duration::from_secs(60);
        while !inbox.wants_answer() && Instant::now() < deadline {
            thread::sleep(Cancel::TICK);
        }
    }

    /// Types a command, such as `/tree`.
    pub fn command(&self, agent: &mut Agent, line: &str) -> Result<(), Error> {
        ui::line(&format!("> {line}"));
        match Input::parse(line) {
            Some(Input::Command(name, rest)) => commands::run(agent, &name, &rest),
            _ => Err(Error::Fatal(format!("the demo typed {line}, which is not a command"))),
        }
    }

    pub fn load(&self, agent: &Agent, plugin: Plugin) -> Result<(), Error> {
        agent.plugins().load(plugin).map_err(Error::Fatal)
    }

    pub fn unload(&self, agent: &Agent, plugin: &str) -> Result<(), Error> {
        agent.plugins().unload(plugin).map_err(Error::Fatal)
    }

    /// The lines of `/plugins` for these plugins.
    pub fn show_plugins(&self, agent: &Agent, names: &[&str]) {
        let is_wanted = |line: &&str| names.contains(&line.split(' ').next().unwrap_or_default());
        agent
            .plugins()
            .describe()
            .lines()
            .filter(is_wanted)
            .for_each(|line| ui::line(&format!("  {line}")));
    }

    pub fn tool_names(&self, agent: &Agent) -> String {
        agent.tool_specs().into_iter().map(|spec| spec.name).collect::<Vec<_>>().join(" ")
    }

    /// Prints a finding, and stops the demo if this run does not bear it out.
    pub fn confirm(&self, holds: bool, finding: &str) -> Result<(), Error> {
        if !holds {
            return Err(Error::Fatal(format!("the demo expected this, in vain: {finding}")));
        }
        ui::line(&format!("-- {finding}"));
        Ok(())
    }
}

impl Drop for Stage {
    fn drop(&mut self) {
        let _ = fs::remove_dir_all(&self.folder);
        let _ = fs::remove_dir_all(self.user_folder());
    }
}

pub fn trouble(error: io::Error) -> Error {
    Error::Fatal(format!("the demo cannot use its temporary folder: {error}; check TMPDIR"))
}
