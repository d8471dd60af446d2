//! What the demos share. It builds the same agent as a live run, around a scripted model.

#![allow(dead_code, reason = "no one demo needs all of it")]

use std::collections::VecDeque;
use std::ffi::OsString;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};
use std::time::{SystemTime, UNIX_EPOCH};
use std::{env, fs, io};

use harness_llm::Scripted;

use crate::agent::Agent;
use crate::agent::client::Client;
use crate::agent::turn_end::TurnEnd;
use crate::cli::Options;
use crate::conversation::commands;
use crate::conversation::input::Input;
use crate::features::permission::approval::Approver;
use crate::os::error::Error;
use crate::os::sync::lock;
use crate::os::ui;
use crate::session::records::Source;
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
        Box::new(move |question, _| {
            let answer = lock(&answers).pop_front()?;
            ui::line(&format!("{question}{answer}"));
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

    /// A file that does not exist reads as `None`.
    pub fn read(&self, path: &str) -> Option<String> {
        fs::read_to_string(self.folder.join(path)).ok()
    }

    pub fn agent(&self, model: &Scripted, flags: &[&str]) -> Result<Agent, Error> {
        let mut options = Options::parse(flags.iter().map(OsString::from).collect())?;
        options.cwd = self.folder.join(&options.cwd);
        options.user_folder = self.user_folder();
        let client = Client::new(Box::new(model.clone()));
        start::agent(&options, client, self.approver())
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

    /// Types a command, such as `/tree`.
    pub fn command(&self, agent: &mut Agent, line: &str) -> Result<(), Error> {
        ui::line(&format!("> {line}"));
        match Input::parse(line) {
            Some(Input::Command(name)) => commands::run(agent, &name),
            _ => Err(Error::Fatal(format!("the demo typed {line}, which is not a command"))),
        }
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
