//! A name in `models` stands for a server, with its key, window, prices and effort.

use std::collections::BTreeMap;

use harness_llm::{ROUTE_NAMES, Sources};
use serde_json::Value;

use crate::agent::Agent;
use crate::agent::client::Client;
use crate::conversation::tell;
use crate::flags::Flags;
use crate::os::error::Error;
use crate::os::sync::lock;
use crate::session::latest;
use crate::settings::{json_file, variables};

/// These are true of one model, and must not be taken for another's.
const OF_ONE_MODEL: [&str; 4] = ["LLM_PRICES", "LLM_EFFORT", "LLM_BODY", "LLM_MAX_TOKENS"];
const OF_A_SERVER: [&str; 7] = [
    "LLM_MODEL",
    "LLM_BASE_URL",
    "LLM_API_KEY",
    "LLM_PROVIDER",
    "LLM_HEADERS",
    "LLM_STREAM",
    "LLM_TIMEOUT_S",
];

#[derive(Clone)]
pub struct Models {
    /// What holds without a name.
    sources: Sources,
    named: BTreeMap<String, Named>,
    /// The model that `LLM_PRICES` in `sources` is for.
    priced: Option<String>,
    /// Whether `--max-cost` needs the prices.
    has_budget: bool,
}

#[derive(Clone, Default)]
struct Named {
    variables: BTreeMap<String, String>,
    window: Option<usize>,
}

impl Models {
    pub fn new(flags: &Flags) -> Result<Models, Error> {
        let mut named = BTreeMap::new();
        for setting in flags.settings.all("models") {
            for (name, entry) in setting.value.as_object().into_iter().flatten() {
                let parsed =
                    parse(entry).map_err(|why| setting.fault(&format!("the model `{name}` {why}")));
                named.insert(name.clone(), parsed?);
            }
        }
        let sources = flags.settings.sources.clone();
        let chosen = flags.value("--model").filter(|name| !named.contains_key(name));
        let priced = chosen.or(sources.model_name());
        Ok(Models { sources, named, priced, has_budget: flags.value("--max-cost").is_some() })
    }

    /// Those of every name, so that any secret among them can be redacted.
    pub fn variables(&self) -> Vec<(String, String)> {
        let all = self.named.values().flat_map(|named| &named.variables);
        all.map(|(name, value)| (name.clone(), variables::expand(value).unwrap_or_default()))
            .collect()
    }

    pub fn window_of(&self, name: &str) -> Option<usize> {
        self.named.get(name)?.window
    }

    /// `name` is one of the named models, or else a model of the usual server.
    pub fn connect(&self, name: &str) -> Result<Client, Error> {
        let mut sources = self.sources.clone();
        let Some(named) = self.named.get(name) else {
            if self.priced.as_deref() != Some(name) {
                sources.remove(&["LLM_PRICES"]);
            }
            sources.environment.insert("LLM_MODEL".into(), name.into());
            return Client::connect(&sources);
        };
        // Whoever asks for the stand-in must reach no server, whatever a file says.
        if sources.environment.get("LLM_PROVIDER").is_some_and(|provider| provider == "offline") {
            return Client::connect(&sources);
        }
        sources.remove(&OF_ONE_MODEL);
        // The usual server's key must not go to another one.
        if ["LLM_BASE_URL", "LLM_API_KEY", "LLM_PROVIDER"]
            .iter()
            .any(|name| named.variables.contains_key(*name))
        {
            sources.remove(&ROUTE_NAMES);
        }
        for (variable, value) in &named.variables {
            let value = variables::expand(value)
                .map_err(|why| Error::Usage(format!("the model `{name}`: {why}")))?;
            sources.environment.insert(variable.clone(), value);
        }
        Client::connect(&sources)
    }

    /// The next request's header differs from the last one, and so the change is logged.
    pub fn switch(&self, agent: &Agent, name: &str) -> Result<(), Error> {
        if name.is_empty() {
            tell::line(&format!("model: {}", agent.header().model.name));
            for (name, named) in &self.named {
                tell::line(&format!("  /model {name} is {}", named.variables["LLM_MODEL"]));
            }
            return Ok(());
        }
        if name.contains(char::is_whitespace) && !self.named.contains_key(name) {
            return Err(Error::Usage("a model's name is one word, so nothing was changed".into()));
        }
        let client = self.connect(name)?;
        if client.prices().is_none() && self.has_budget {
            let remedy = "name it under \"models\" in your settings, with its LLM_PRICES";
            return Err(Error::Usage(format!(
                "--max-cost has no prices for {name}, so nothing was changed; {remedy}"
            )));
        }
        if client.prices().is_none() {
            tell::note(&format!("{name} has no prices, so its cost is not counted"));
        }
        *lock(&client.window) = self.window_of(name);
        agent.switch_client(client);
        tell::note(&format!("its window is taken as {} tokens", agent.config().context_window));
        Ok(())
    }

    /// A log never chooses the model, but a session must not change its model without a word.
    pub fn name_the_last(&self, agent: &Agent) -> Result<(), Error> {
        if let Some(last) = latest::header(agent.events()).map(|header| &header.model.name)
            && *last != agent.header().model.name
        {
            let named = self.named.iter().find(|(_, named)| named.variables["LLM_MODEL"] == *last);
            let name = named.map_or(last, |(name, _)| name);
            tell::warn(&format!("this session last used {last}; /model {name} goes back to it"));
        }
        Ok(())
    }
}

fn parse(entry: &Value) -> Result<Named, String> {
    let mut variables = json_file::as_texts(entry);
    let window = match variables.remove("context-window").map(|tokens| tokens.parse::<u32>()) {
        None => None,
        Some(Ok(tokens @ 1..)) => Some(tokens as usize),
        Some(_) => return Err("needs a whole number above 0 for `context-window`".into()),
    };
    let known = [&OF_A_SERVER[..], &OF_ONE_MODEL].concat();
    if let Some(key) = variables.keys().find(|key| !known.contains(&key.as_str())) {
        return Err(format!("has `{key}`; it may have {} and context-window", known.join(", ")));
    }
    if !variables.contains_key("LLM_MODEL") {
        return Err("must be an object with an `LLM_MODEL`".into());
    }
    Ok(Named { variables, window })
}
