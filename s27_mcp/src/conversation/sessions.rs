//! Finding an old session, being reminded of it, and starting a new one.

use std::path::Path;
use std::sync::Arc;

use crate::agent::Agent;
use crate::plugin::scope::Scope;
use crate::plumbing::error::Error;
use crate::plumbing::{input, journal, text, ui};
use crate::session::event::Event;
use crate::session::records::Source;
use crate::session::{Session, SessionChoice, latest, log, store};
use crate::wiring::order;

pub fn install(scope: &mut Scope) -> Result<(), String> {
    scope.add_command("new", "start a new session", Arc::new(|agent, _| start_new(agent)))?;
    scope.on_open(order::RECAP, Arc::new(recap))
}

/// The workspace's sessions in which something was asked. The newest comes last, next to the prompt.
pub fn list(root: &Path) {
    let mut is_empty = true;
    for log in store::logs(root) {
        let request = match log::beginning(&log) {
            Ok(events) => first_request(&events),
            Err(why) => Some(format!("({why})")),
        };
        if let Some(request) = request {
            ui::line(&format!("{}  {:>8}  {request}", store::id(&log), journal::age(&log)));
            is_empty = false;
        }
    }
    if is_empty {
        ui::note("this workspace has no sessions yet");
    }
}

fn first_request(events: &[Event]) -> Option<String> {
    for event in events {
        match event {
            Event::UserMessage { source: Source::User, text } => return Some(text::headline(text)),
            Event::GoalSet(terms) => return Some(text::headline(&terms.text)),
            _ => {}
        }
    }
    None
}

/// The model is sent the whole history again, but the person has only an empty screen.
fn recap(agent: &mut Agent) -> Result<(), Error> {
    if input::is_terminal()
        && let Some(request) = first_request(agent.events())
    {
        ui::note(&format!("This session began with: {request}"));
        if let Some(answer) = latest::answer(agent.events()) {
            ui::note(&format!("The last answer was:\n{}", text::preview(answer)));
        }
    }
    Ok(())
}

fn start_new(agent: &mut Agent) -> Result<(), Error> {
    let session = Session::open(&SessionChoice::New(None), agent.workspace().root())?;
    // Nothing in the new log would say where their tools came from.
    for name in agent.plugins().mounted() {
        agent.plugins().unload(&name).map_err(Error::Fatal)?;
    }
    agent.switch_to(session)?;
    ui::note(&format!("log: {}", agent.session().path().display()));
    Ok(())
}
