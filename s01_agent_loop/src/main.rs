//! Reads the command line and runs what it asks for.

mod agent;
mod cli;
mod conversation;
mod demo;
mod error;
mod input;
mod turn_end;
mod ui;

use std::env;
use std::process::ExitCode;

use harness_llm::Settings;

use crate::agent::Agent;
use crate::cli::Options;
use crate::error::Error;

fn main() -> ExitCode {
    let status = run().unwrap_or_else(|error| error.report());
    ExitCode::from(if ui::has_lost_output() { 1 } else { status })
}

/// Returns the exit status.
fn run() -> Result<u8, Error> {
    let options = Options::parse(env::args_os().skip(1).collect())?;
    if options.help {
        ui::print(cli::HELP);
        return Ok(0);
    }
    if options.demo {
        return demo::run(options.debug).map(|()| 0);
    }
    let settings = Settings::load()?;
    ui::note(&format!("model: {}", settings.summary));
    settings.warnings.iter().for_each(|warning| ui::warn(warning));
    let mut agent = Agent::new(options, settings.provider());
    conversation::run(&mut agent)
}
