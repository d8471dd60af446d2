//! A notice can start a turn, and that turn can cause another notice. This ends the chain.

use crate::agent::Agent;
use crate::conversation::tell;
use crate::session::event::Event;
use crate::session::records::Source;

const MAX_WOKEN_TURNS: usize = 10;
/// A message from one of these is something that the person asked for.
const ASKED: [Source; 2] = [Source::User, Source::Goal];

/// Whether an idle agent should take a turn. If not, a notice waits in the inbox for the next one.
pub fn is_due(agent: &Agent) -> bool {
    let inbox = agent.inbox();
    let is_asked = ASKED.iter().any(|source| inbox.has_from(source));
    inbox.wants_answer() && (is_asked || woken_turns(agent.events()) < MAX_WOKEN_TURNS)
}

pub fn warn_at_limit(agent: &Agent) {
    if woken_turns(agent.events()) == MAX_WOKEN_TURNS {
        tell::warn(&format!(
            "{MAX_WOKEN_TURNS} turns in a row began without you; the next waits until you say something"
        ));
    }
}

/// How many turns have begun since the person last asked for something.
fn woken_turns(events: &[Event]) -> usize {
    let mut turns = 0;
    for event in events.iter().rev() {
        match event {
            Event::UserMessage { source, .. } if ASKED.contains(source) => break,
            Event::TurnStart {} => turns += 1,
            _ => {}
        }
    }
    turns
}
