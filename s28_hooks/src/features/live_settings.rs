//! `/model` and `/plan` change a setting for the rest of the process, and save nothing.

use std::sync::{Arc, OnceLock};

use harness_llm::Sources;

use crate::agent::Agent;
use crate::agent::client::Client;
use crate::conversation::tell;
use crate::flags::Flag;
use crate::os::error::Error;
use crate::plugin::feature::{Feature, Start};
use crate::plugin::scope::Scope;
use crate::plugin::{Plugin, order};
use crate::session::latest;
use crate::settings::json_file::Kind;
use crate::settings::keys::Key;

pub const FEATURE: Feature = Feature::new().with_plugins(plugins).with_flags(FLAGS).with_keys(KEYS);

const FLAGS: &[Flag] = &[Flag::new("--model NAME", "the model to ask for, in place of LLM_MODEL")];

const KEYS: &[Key] = &[Key::new("model", Kind::Text)];

fn plugins(start: &Start) -> Result<Vec<Plugin>, Error> {
    let models = Models {
        sources: start.flags.settings.sources.clone(),
        has_budget: start.flags.value("--max-cost").is_some(),
        first: Arc::default(),
    };
    Ok(vec![Plugin::with("switches", models, install).loaded_if(true)])
}

#[derive(Clone)]
pub struct Models {
    pub sources: Sources,
    /// Whether `--max-cost` needs the prices.
    pub has_budget: bool,
    /// The model that the run began with. The prices and the window were given for that one.
    pub first: Arc<OnceLock<String>>,
}

pub fn install(scope: &mut Scope, models: Models) -> Result<(), String> {
    scope.add_command(
        "model",
        "show the model, or change it: /model NAME",
        move |agent, name| models.switch(agent, name),
    )?;
    scope.add_command("plan", "turn plan mode on or off", plan)?;
    scope.on_open(order::LAST_MODEL, name_last_model)
}

impl Models {
    /// The next request's header differs from the last one, and so the change is logged.
    fn switch(&self, agent: &Agent, name: &str) -> Result<(), Error> {
        let current = agent.header().model.name;
        if name.is_empty() {
            tell::line(&format!("model: {current}"));
            return Ok(());
        }
        if name.contains(char::is_whitespace) {
            return Err(Error::Usage("a model's name is one word, so nothing was changed".into()));
        }
        let mut sources = self.sources.clone();
        let first = self.first.get_or_init(|| current);
        if name != first {
            if self.has_budget {
                let remedy =
                    format!("start again with --continue --model {name} and its LLM_PRICES");
                return Err(Error::Usage(format!(
                    "--max-cost has only the prices of {first}; {remedy}"
                )));
            }
            for variables in [&mut sources.environment, &mut sources.dotenv, &mut sources.fallback]
            {
                variables.remove("LLM_PRICES");
            }
            let window = agent.config().context_window;
            tell::note(&format!(
                "{name} has no prices, so its cost is not counted; its window is taken as {window} tokens"
            ));
        }
        agent.switch_client(Client::connect(Some(name), sources)?);
        Ok(())
    }
}

/// A log never chooses the model, but a session must not change its model without a word.
fn name_last_model(agent: &mut Agent) -> Result<(), Error> {
    if let Some(last) = latest::header(agent.events()).map(|header| &header.model)
        && last.name != agent.header().model.name
    {
        tell::warn(&format!("this session last used {0}; /model {0} goes back to it", last.name));
    }
    Ok(())
}

fn plan(agent: &mut Agent, word: &str) -> Result<(), Error> {
    if !word.is_empty() {
        return Err(Error::Usage("type /plan alone, and your request on the next line".into()));
    }
    let is_plan = !agent.config().is_plan;
    agent.set_plan(is_plan);
    tell::line(if is_plan {
        "plan mode is on: the agent can only look"
    } else {
        "plan mode is off"
    });
    Ok(())
}
