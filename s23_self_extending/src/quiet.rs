//! `--quiet`: in the place of `display`, only the final answer of each turn.

use crate::agent::Agent;
use crate::bus::{Next, TurnResult};
use crate::scope::Scope;
use crate::{projection, ui, usage};

pub fn install(scope: &mut Scope) -> Result<(), String> {
    scope.around_turn(10, Box::new(answer_only))
}

fn answer_only(agent: &mut Agent, _: &(), next: Next<TurnResult>) -> TurnResult {
    let outcome = next(agent);
    let answer = projection::last_answer(usage::last_turn(agent.session.events()));
    if let Some(answer) = answer.filter(|_| agent.is_lead() && outcome.is_ok()) {
        ui::line(answer.trim_end());
    }
    outcome
}
