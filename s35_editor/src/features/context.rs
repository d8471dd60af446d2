//! Context editing: the model is sent a reference in the place of content that it can fetch again.
//! A long result is saved when it comes, and old ones are cleared when the window fills.

pub mod back;
pub mod clearing;
pub mod saving;

use std::sync::Arc;

use crate::features::context::clearing::Clearing;
use crate::flags::Flag;
use crate::os::error::Error;
use crate::plugin::feature::{Confirm, Feature, Start};
use crate::plugin::scope::Scope;
use crate::plugin::{Plugin, command, order};
use crate::settings::json_file::Kind;
use crate::settings::keys::Key;

pub const FEATURE: Feature = Feature::new().with_plugins(plugins).with_flags(FLAGS).with_keys(KEYS);

const FLAGS: &[Flag] =
    &[Flag::new("--clearing WHEN", "clear old results: when-full (default), always or never")];
const KEYS: &[Key] = &[Key::new("clearing", Kind::Text)];

fn plugins(start: &Start) -> Result<Vec<Plugin>, Error> {
    let clearing = match start.flags.value("--clearing").as_deref() {
        None | Some("when-full") => Clearing::WhenFull,
        Some("always") => Clearing::Always,
        Some("never") => Clearing::Never,
        Some(_) => return Err(start.flags.fault("--clearing", "takes when-full, always or never")),
    };
    let confirm = Arc::clone(&start.confirm);
    Ok(vec![Plugin::new("context", move |scope| install(scope, clearing, Arc::clone(&confirm)))])
}

fn install(scope: &mut Scope, clearing: Clearing, confirm: Confirm) -> Result<(), String> {
    scope.around_call(order::SAVE_LONG, saving::save_if_long)?;
    scope.on_open(order::FORKED_RESULTS, saving::copy_from_parent)?;
    scope.around_request(order::CLEARING, move |agent, next| {
        clearing.apply(agent)?;
        next(agent)
    })?;
    let back = command::without_words(move |agent, _| back::run(agent, &confirm));
    scope.add_command("back", "take the last turn out of the conversation", back)
}
