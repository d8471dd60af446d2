//! What the demos share. It builds the same agent as a live run, around a scripted model.

#![allow(dead_code, reason = "no one demo needs all of it")]

use std::ffi::OsString;

use harness_llm::Scripted;

use crate::agent::Agent;
use crate::cli::Options;
use crate::error::Error;
use crate::turn_end::TurnEnd;
use crate::ui;

pub struct Stage {
    debug: bool,
}

impl Stage {
    pub fn new(debug: bool) -> Result<Stage, Error> {
        Ok(Stage { debug })
    }

    pub fn agent(&self, model: &Scripted, flags: &[&str]) -> Result<Agent, Error> {
        Ok(Agent::new(self.options(flags)?, Box::new(model.clone())))
    }

    pub fn options(&self, flags: &[&str]) -> Result<Options, Error> {
        let options = Options::parse(flags.iter().map(OsString::from).collect())?;
        Ok(Options { demo: true, debug: self.debug, ..options })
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
