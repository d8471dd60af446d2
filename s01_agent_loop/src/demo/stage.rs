//! What the demos share. It builds the same agent as a live run, around a scripted model.

#![allow(dead_code, reason = "no one demo needs all of it")]

use std::ffi::OsString;

use harness_llm::{Scripted, Stop};

use crate::agent::Agent;
use crate::agent::client::Client;
use crate::cli::Options;
use crate::os::error::Error;
use crate::os::ui;

pub struct Stage {}

impl Stage {
    pub fn new() -> Result<Stage, Error> {
        Ok(Stage {})
    }

    pub fn agent(&self, model: &Scripted, flags: &[&str]) -> Result<Agent, Error> {
        Options::parse(flags.iter().map(OsString::from).collect())?;
        let client = Client::new(Box::new(model.clone()));
        Ok(Agent::new(client))
    }

    pub fn scene(&self, title: &str) {
        ui::line(&format!("\n== {title}"));
    }

    /// Types `text` as the person would.
    pub fn say(&self, agent: &mut Agent, text: &str) -> Result<Stop, Error> {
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
