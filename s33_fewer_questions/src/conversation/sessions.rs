//! Leaving a session, starting a new one, and returning to an old one.

use std::env;
use std::path::{Path, PathBuf};

use crate::agent::Agent;
use crate::conversation::{input, tell};
use crate::os::error::Error;
use crate::os::text;
use crate::plugin::scope::Scope;
use crate::plugin::{command, order};
use crate::session::store::Store;
use crate::session::{Session, SessionChoice, ids, latest};

const MAX_LISTED: usize = 20;

pub fn install(scope: &mut Scope, store: Store) -> Result<(), String> {
    let copy = store.clone();
    let new =
        command::without_words(move |agent, _| switch(agent, &SessionChoice::New(None), &copy));
    scope.add_command("new", "start a new session", new)?;
    let copy = store.clone();
    let help = "list the earlier sessions; /resume N returns to one";
    scope.add_command("resume", help, move |agent, typed| resume(agent, typed, &copy))?;
    let copy = store.clone();
    scope.on_open(order::RECAP, move |agent| recap(agent, &copy))?;
    scope.on_close(order::WAY_BACK, move |agent| show_way_back(agent, &store))
}

/// The model is sent the whole history again, but the person has only an empty screen.
fn recap(agent: &Agent, store: &Store) -> Result<(), Error> {
    if let Some(home) = store
        .above()
        .iter()
        .find(|above| above.logs().iter().any(|log| log == agent.session().path()))
    {
        let folder = home.root().display();
        tell::warn(&format!("this session began in {folder}; to work there, pass that to --cwd"));
    }
    if input::is_terminal()
        && let Some(request) = latest::first_request(agent.events())
    {
        tell::note(&format!("This session began with: {request}"));
        if let Some(answer) = latest::answer(agent.events()) {
            tell::note(&format!("The last answer was:\n{}", text::preview(answer)));
        }
    }
    Ok(())
}

fn show_way_back(agent: &Agent, store: &Store) -> Result<(), Error> {
    if input::is_terminal()
        && !agent.config().is_one_shot
        && latest::first_request(agent.events()).is_some()
    {
        let mut command = format!(
            "{} --resume {}",
            env!("CARGO_PKG_NAME"),
            quoted(ids::name_of(store, agent.session().path()))
        );
        if env::current_dir().ok().as_deref() != Some(store.root()) {
            command += &format!(" --cwd {}", quoted(store.root()));
        }
        tell::note(&format!("To return to this session: {command}"));
    }
    Ok(())
}

/// As a shell must be given it.
fn quoted(path: &Path) -> String {
    let text = path.to_string_lossy();
    if text.chars().all(|c| c.is_alphanumeric() || "-_./".contains(c)) {
        return text.into();
    }
    format!("'{}'", text.replace('\'', r"'\''"))
}

/// `typed` is nothing, a number from the list, or the start of an id.
fn resume(agent: &mut Agent, typed: &str, store: &Store) -> Result<(), Error> {
    let mut sessions = ids::described(store);
    sessions.retain(|(log, _)| log != agent.session().path());
    let listed: Vec<&(PathBuf, String)> = sessions.iter().rev().take(MAX_LISTED).collect();
    if typed.is_empty() {
        for (position, (_, description)) in listed.iter().enumerate() {
            tell::line(&format!("{:>2} {description}", position + 1));
        }
        tell::line(if listed.is_empty() {
            "There is no other session."
        } else {
            "Type /resume N."
        });
        return Ok(());
    }
    let log = match typed.parse::<usize>() {
        Ok(number) if (1..=listed.len()).contains(&number) => listed[number - 1].0.clone(),
        Ok(0..=MAX_LISTED) => PathBuf::new(),
        _ => ids::find(store, Path::new(typed))?,
    };
    if ids::name_of(store, &log) == log {
        return Err(Error::Usage(format!("/resume lists no session {typed}")));
    }
    switch(agent, &SessionChoice::Resume(log), store)
}

fn switch(agent: &mut Agent, choice: &SessionChoice, store: &Store) -> Result<(), Error> {
    // A log that cannot be opened is no reason to end the session that is open.
    let session = Session::open(choice, store).map_err(|error| match error {
        Error::Fatal(why) => Error::Usage(why),
        other => other,
    })?;
    // Unload what the model mounted, since the new log has no record of it.
    for name in agent.plugins().mounted() {
        agent.plugins().unload(&name).map_err(Error::Fatal)?;
    }
    agent.switch_to(session)?;
    tell::note(&format!("log: {}", agent.session().path().display()));
    Ok(())
}
