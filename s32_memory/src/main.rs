//! Reads the command line and runs what it asks for.

mod agent;
mod cli;
mod conversation;
mod demo;
mod evals;
mod features;
mod flags;
mod os;
mod plugin;
mod profile;
mod secrets;
mod session;
mod settings;
mod start;
mod tool;
mod workspace;

use std::env;
use std::process::ExitCode;
use std::sync::Arc;

use crate::cli::{Action, Options, Report};
use crate::conversation::{front_end, input, replay, tell};
use crate::features::json::Json;
use crate::features::prompt::report;
use crate::os::error::{self, Error, Status};
use crate::os::{sync, ui};
use crate::session::ids;
use crate::settings::home::Home;
use crate::settings::show;

fn main() -> ExitCode {
    error::exit_code(run())
}

fn run() -> Result<Status, Error> {
    let options =
        Options::load(env::args_os().skip(1).collect(), Some(Home::find()), &input::confirm)
            .inspect_err(could_not_start)?;
    ui::set_style(options.style);
    match &options.action {
        Action::Converse => return converse(&options),
        Action::Demo => demo::run()?,
        Action::Eval(folder) => return evals::run(&folder.clone(), options),
        Action::ListSessions => ids::list(&options.store()),
        Action::Print(text) => ui::print(text),
        Action::Replay { log, request } => replay::run(log, *request)?,
        Action::ShowSettings => ui::line(&show::render(&options.flags.settings)),
    }
    Ok(Status::Done)
}

fn converse(options: &Options) -> Result<Status, Error> {
    let front_end = start::front_end(options);
    let listener = Arc::clone(&front_end);
    tell::listen(move |notice| listener.tell(notice));
    let approver = front_end::approver(Arc::clone(&front_end));
    let client = start::client(options).inspect_err(could_not_start)?;
    let mut agent = start::agent(options, client, approver, Arc::clone(&front_end))
        .inspect_err(could_not_start)?;
    let mut status = Ok(Status::Done);
    if !options.only_reports() {
        ui::note(&format!("log: {}", agent.session().path().display()));
        // Even after a panic, the front end has to give the terminal back.
        let task = options.task.as_deref();
        let outcome = sync::catch(|| conversation::run(&mut agent, front_end.as_ref(), task));
        status = agent.close().and(outcome.unwrap_or_else(|why| Err(Error::Fatal(why))));
        if let Some(recording) = &options.replies {
            status = recording.verdict(status);
        }
        front_end.finish(&agent, status.as_ref().copied());
    }
    match options.report {
        Some(Report::Prompt) => ui::data(&agent.header().system),
        Some(Report::Context) => ui::line(&report::report(&agent)),
        None => {}
    }
    status
}

/// A program that asked for JSON gets its result even if there never was an agent.
fn could_not_start(error: &Error) {
    if cli::asks_for_json() {
        Json::new(ui::data).print_result(None, Err(error));
    }
}
