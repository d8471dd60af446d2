//! `/model` and `/plan` change a setting for the rest of the process, and save nothing.

pub mod models;
pub mod plan;

use crate::features::live_settings::models::Models;
use crate::flags::Flag;
use crate::os::error::Error;
use crate::plugin::feature::{Feature, Start};
use crate::plugin::scope::Scope;
use crate::plugin::{Plugin, order};
use crate::settings::json_file::Kind;
use crate::settings::keys::Key;

pub const FEATURE: Feature = Feature::new().with_plugins(plugins).with_flags(FLAGS).with_keys(KEYS);

const FLAGS: &[Flag] =
    &[Flag::new("--model NAME", "one of your \"models\", or a model in place of LLM_MODEL")];

const HELP: &str = "\
Your own file may name \"models\". Each holds the variables below, and perhaps a
\"context-window\", as in {\"models\": {\"fast\": {\"LLM_MODEL\": \"...\"}}}.
";

const KEYS: &[Key] = &[
    Key::new("model", Kind::Text),
    Key::new("models", Kind::Object).with_help(HELP).only_the_users(),
];

fn plugins(start: &Start) -> Result<Vec<Plugin>, Error> {
    let models = Models::new(start.flags)?;
    for (name, value) in models.variables() {
        start.workspace.secrets().add(&name, &value);
    }
    Ok(vec![Plugin::with("switches", models, install).loaded_if(true)])
}

pub fn install(scope: &mut Scope, models: Models) -> Result<(), String> {
    let known = models.clone();
    scope.on_open(order::LAST_MODEL, move |agent| known.name_the_last(agent))?;
    let help = "show the model, or change it: /model NAME";
    scope.add_command("model", help, move |agent, name| models.switch(agent, name))?;
    scope.add_command("plan", "turn plan mode on or off", plan::toggle)?;
    scope.around_request(order::REMINDER, plan::announce)
}
