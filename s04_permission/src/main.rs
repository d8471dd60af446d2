//! Reads the command line and runs what it asks for.

mod agent;
mod approval;
mod boundary;
mod builtin;
mod change;
mod cli;
mod conversation;
mod demo;
mod disk;
mod display;
mod error;
mod executor;
mod git;
mod git_grep;
mod input;
mod output;
mod policy;
mod process;
mod question;
mod registry;
mod schema;
mod secrets;
mod shell;
mod shell_words;
mod sync;
mod text;
mod tool;
mod turn_end;
mod ui;
mod workspace;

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
    let mut agent = Agent::new(options, settings.provider(), Box::new(question::ask))?;
    conversation::run(&mut agent)
}
