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
use crate::settings::json_file::Kind;
use crate::settings::keys::Key;

pub const FEATURE: Feature = Feature::new().with_plugins(plugins).with_flags(FLAGS).with_keys(KEYS);

const FLAGS: &[Flag] = &[Flag::new("--quiet", "print only the final answer")];

const KEYS: &[Key] = &[Key::new("quiet", Kind::Switch)];

pub fn is_on(flags: &Flags) -> bool {
    // A typed `--json` beats a `quiet` in a file.
    flags.is_on("--quiet") && !flags.has("--json")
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
