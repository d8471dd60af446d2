//! `--quiet`: in the place of `display`, only the final answer of each turn.

use crate::agent::Agent;
use crate::agent::bus::{Next, TurnResult};
use crate::conversation::tell;
use crate::flags::{Flag, Flags};
use crate::os::error::Error;
use crate::plugin::feature::{Feature, Start};
use crate::plugin::scope::Scope;
use crate::plugin::{Plugin, order};
use crate::session::latest;

pub const FEATURE: Feature = Feature::new().with_plugins(plugins).with_flags(FLAGS);

const FLAGS: &[Flag] = &[Flag::new("--quiet", "print only the final answer")];

pub fn is_on(flags: &Flags) -> bool {
    flags.has("--quiet")
}

fn plugins(start: &Start) -> Result<Vec<Plugin>, Error> {
    Ok(vec![Plugin::new("quiet", install).loaded_if(is_on(start.flags)).replacing("display")])
}

pub fn install(scope: &mut Scope) -> Result<(), String> {
    scope.around_turn(order::QUIET, answer_only)
}

fn answer_only(agent: &mut Agent, next: Next<TurnResult>) -> TurnResult {
    let end = next(agent)?;
    if agent.is_lead()
        && let Some(answer) = latest::answer(agent.events())
    {
        tell::line(answer.trim_end());
    }
    Ok(end)
}
