//! Reads the command line and runs what it asks for.

mod agent;
mod cli;
mod conversation;
mod demo;
mod features;
mod flags;
mod os;
mod secrets;
mod start;
mod tool;
mod workspace;

use std::env;
use std::process::ExitCode;

use crate::agent::client::Client;
use crate::cli::{Action, Options};
use crate::conversation::keyboard::Keyboard;
use crate::features::permission::approval;
use crate::os::error::{self, Error, Status};
use crate::os::ui;

fn main() -> ExitCode {
    error::exit_code(run())
}

fn run() -> Result<Status, Error> {
    let options = Options::parse(env::args_os().skip(1).collect())?;
    ui::set_style(options.style);
    match &options.action {
        Action::Converse => return converse(&options),
        Action::Demo => demo::run()?,
        Action::Print(text) => ui::print(text),
    }
    Ok(Status::Done)
}

fn converse(options: &Options) -> Result<Status, Error> {
    let keyboard = Keyboard::default();
    let mut agent = start::agent(options, Client::connect()?, approval::at(keyboard.clone()))?;
    conversation::run(&mut agent, &keyboard, options.task.as_deref())
}
