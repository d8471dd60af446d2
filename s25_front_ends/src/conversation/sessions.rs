//! Being reminded of an old session, and starting a new one.

use crate::agent::Agent;
use crate::conversation::{input, tell};
use crate::os::error::Error;
use crate::os::text;
use crate::plugin::scope::Scope;
use crate::plugin::{command, order};
use crate::session::store::Store;
use crate::session::{Session, SessionChoice, latest};

pub fn install(scope: &mut Scope, store: Store) -> Result<(), String> {
    let new = command::without_words(move |agent, _| start_new(agent, &store));
    scope.add_command("new", "start a new session", new)?;
    scope.on_open(order::RECAP, recap)
}

/// The model is sent the whole history again, but the person has only an empty screen.
fn recap(agent: &mut Agent) -> Result<(), Error> {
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

fn start_new(agent: &mut Agent, store: &Store) -> Result<(), Error> {
    let session = Session::open(&SessionChoice::New(None), store)?;
    // Unload what the model mounted, since the new log has no record of it.
    for name in agent.plugins().mounted() {
        agent.plugins().unload(&name).map_err(Error::Fatal)?;
    }
    agent.switch_to(session)?;
    tell::note(&format!("log: {}", agent.session().path().display()));
    Ok(())
}
