//! Reads the command line and runs what it asks for.

mod agent;
mod approval;
mod boundary;
mod builtin;
mod bus;
mod change;
mod check;
mod cli;
mod commands;
mod compaction;
mod context;
mod conversation;
mod demo;
mod disk;
mod display;
mod effect;
mod error;
mod event;
mod executor;
mod frontmatter;
mod git;
mod git_grep;
mod goal;
mod handoff;
mod harness;
mod inbox;
mod input;
mod instructions;
mod job;
mod jobs;
mod judge;
mod lifecycle;
mod loader;
mod log;
mod member;
mod output;
mod permission;
mod plugin;
mod plugins;
mod policy;
mod process;
mod profile;
mod projection;
mod prompt;
mod question;
mod quiet;
mod recovery;
mod registry;
mod replay;
mod request;
mod role;
mod roster;
mod rounds;
mod schema;
mod scope;
mod seams;
mod secrets;
mod service;
mod session;
mod shell;
mod shell_words;
mod skills;
mod snapshot;
mod status;
mod steering;
mod store;
mod stuck;
mod subagent;
mod summariser;
mod sync;
mod tasks;
mod team;
mod text;
mod tool;
mod trace;
mod tree;
mod turn;
mod turn_end;
mod ui;
mod usage;
mod wildcard;
mod workspace;
mod worktree;

use std::env;
use std::process::ExitCode;

use harness_llm::Settings;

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
    if options.version {
        ui::line(concat!(env!("CARGO_PKG_NAME"), " ", env!("CARGO_PKG_VERSION")));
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
    let options = Options { prices: settings.prices, ..options };
    let mut agent = harness::start(options, settings.provider(), Box::new(question::ask))?;
    let mut status = Ok(0);
    if !agent.harness.options.only_reports() {
        ui::note(&format!("log: {}", agent.session.path.display()));
        status = conversation::run(&mut agent);
        agent.close()?;
    }
    if agent.harness.options.show_prompt {
        ui::data(&agent.header().system);
    }
    if agent.harness.options.context_report {
        ui::line(&context::report(&agent));
    }
    status
}
