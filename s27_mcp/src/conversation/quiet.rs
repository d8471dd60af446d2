//! `--quiet`: in the place of `display`, only the final answer of each turn.

use std::sync::Arc;

use crate::agent::Agent;
use crate::agent::bus::{Next, TurnResult};
use crate::plugin::scope::Scope;
use crate::plumbing::ui;
use crate::session::latest;
use crate::wiring::order;

pub fn install(scope: &mut Scope) -> Result<(), String> {
    scope.around_turn(order::QUIET, Arc::new(answer_only))
}

fn answer_only(agent: &mut Agent, next: Next<TurnResult>) -> TurnResult {
    let end = next(agent)?;
    if agent.is_lead()
        && let Some(answer) = latest::answer(agent.events())
    {
        ui::line(answer.trim_end());
    }
    Ok(end)
}
