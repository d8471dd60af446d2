//! What the demos share. It builds the same agent as a live run, around a scripted model.

#![allow(dead_code, reason = "no one demo needs all of it")]

use std::ffi::OsString;
use std::path::PathBuf;
use std::time::{SystemTime, UNIX_EPOCH};
use std::{env, fs, io};

use harness_llm::Scripted;

use crate::agent::Agent;
use crate::agent::client::Client;
use crate::agent::turn_end::TurnEnd;
use crate::cli::Options;
use crate::os::error::Error;
use crate::os::ui;
use crate::start;

pub struct Stage {
    /// The workspace: a temporary folder that goes when the stage does.
    pub folder: PathBuf,
}

impl Stage {
    pub fn new() -> Result<Stage, Error> {
        let now = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_nanos();
        let folder = env::temp_dir().join(format!("harness-demo-{}-{now}", std::process::id()));
        fs::create_dir(&folder).map_err(trouble)?;
        Ok(Stage { folder: folder.canonicalize().map_err(trouble)? })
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
        let client = Client::new(Box::new(model.clone()));
        start::agent(&options, client)
    }

    pub fn scene(&self, title: &str) {
        ui::line(&format!("\n== {title}"));
    }

    /// Types `text` as the person would.
    pub fn say(&self, agent: &mut Agent, text: &str) -> Result<TurnEnd, Error> {
        ui::line(&format!("> {text}"));
        agent.run_turn(text)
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
    }
}

pub fn trouble(error: io::Error) -> Error {
    Error::Fatal(format!("the demo cannot use its temporary folder: {error}; check TMPDIR"))
}
