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
mod event;
mod executor;
mod git;
mod git_grep;
mod input;
mod log;
mod output;
mod policy;
mod process;
mod projection;
mod question;
mod recovery;
mod registry;
mod replay;
mod request;
mod schema;
mod secrets;
mod session;
mod shell;
mod shell_words;
mod store;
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
    if let Some(path) = &options.replay {
        return replay::run(path, options.request).map(|()| 0);
    }
    let settings = Settings::load()?;
    ui::note(&format!("model: {}", settings.summary));
    settings.warnings.iter().for_each(|warning| ui::warn(warning));
    let mut agent = Agent::new(options, settings.provider(), Box::new(question::ask))?;
    ui::note(&format!("log: {}", agent.session.path.display()));
    conversation::run(&mut agent)
}
