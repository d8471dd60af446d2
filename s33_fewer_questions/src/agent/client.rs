//! Reaches the model that the settings name, and tells the person of retries and empty replies.

use std::io::{self, IsTerminal};
use std::sync::{Arc, Mutex, OnceLock};

use harness_llm::{
    ErrorKind, Model, Prices, Progress, Provider, Reply, Request, Settings, Sources,
};
use serde_json::{Value, json};

use crate::agent::bus::Activity;
use crate::conversation::tell;
use crate::os::error::Error;
use crate::os::sync::lock;
use crate::os::ui;

pub struct Client {
    /// The most tokens that this model reads, if that is not `--context-window`.
    pub window: Mutex<Option<usize>>,
    provider: Mutex<Arc<dyn Provider>>,
    /// Why no more requests may be made.
    closed: OnceLock<&'static str>,
    /// Whether `switch_to` leaves it as it is.
    pub is_fixed: bool,
    failure: Arc<Mutex<Option<harness_llm::Error>>>,
}

impl Client {
    pub fn connect(sources: &Sources) -> Result<Client, Error> {
        let settings = Settings::choose(sources)?;
        tell::note(&format!("model: {}", settings.summary));
        for warning in &settings.warnings {
            tell::warn(warning);
        }
        Ok(Client::new(settings.provider()))
    }

    pub fn new(provider: Box<dyn Provider>) -> Client {
        Client {
            window: Mutex::default(),
            provider: Mutex::new(provider.into()),
            closed: OnceLock::new(),
            is_fixed: false,
            failure: Arc::default(),
        }
    }

    /// For a provider that no real server may replace.
    pub fn fixed(provider: Box<dyn Provider>) -> Client {
        Client { is_fixed: true, ..Client::new(provider) }
    }

    /// Another handle on the same model, whose failures this one can tell.
    pub fn share(&self) -> Client {
        Client {
            window: Mutex::new(*lock(&self.window)),
            provider: Mutex::new(self.provider()),
            closed: OnceLock::new(),
            is_fixed: self.is_fixed,
            failure: Arc::clone(&self.failure),
        }
    }

    /// The cause of the latest failure that was the server's own, and not due to what it was sent.
    /// One that every later request would meet too, such as a wrong key, is an error.
    pub fn take_failure(&self) -> Result<Option<String>, Error> {
        match lock(&self.failure).take() {
            Some(error)
                if matches!(error.kind, ErrorKind::Settings | ErrorKind::Authentication) =>
            {
                Err(error.into())
            }
            failure => Ok(failure.map(|error| error.cause)),
        }
    }

    fn note_failure(&self, error: &harness_llm::Error) {
        if !error.is_refusal() && !matches!(error.kind, ErrorKind::Overflow | ErrorKind::Cancelled)
        {
            *lock(&self.failure) = Some(error.clone());
        }
    }

    /// A request that is under way ends with the model that it began with.
    pub fn switch_to(&self, other: Client) {
        if self.is_fixed {
            return tell::warn("a replay keeps to its recording, so the model was not changed");
        }
        *lock(&self.provider) = other.provider();
        *lock(&self.window) = *lock(&other.window);
    }

    fn provider(&self) -> Arc<dyn Provider> {
        Arc::clone(&lock(&self.provider))
    }

    pub fn model(&self) -> Model {
        self.provider().model().clone()
    }

    pub fn prices(&self) -> Option<Prices> {
        self.provider().prices()
    }

    pub fn close(&self, why: &'static str) {
        self.closed.get_or_init(|| why);
    }

    pub fn check_open(&self) -> Result<(), harness_llm::Error> {
        match self.closed.get() {
            Some(why) => Err(harness_llm::Error::new(
                ErrorKind::Settings,
                *why,
                "start again with --continue",
            )),
            None => Ok(()),
        }
    }

    /// Waits for the whole reply. Meanwhile `on_text` is given its text, piece by piece,
    /// and `on_activity` any other sign of life.
    pub fn chat(
        &self,
        request: &Request,
        on_text: &mut dyn FnMut(&str),
        on_activity: &dyn Fn(&Activity),
    ) -> Result<Reply, Error> {
        if ui::style().is_debug {
            show_json("request", request.body());
        }
        let reply = self.provider().chat(request, &mut |progress| match progress {
            Progress::Text(text) => on_text(text),
            Progress::Reasoning(text) => on_activity(&Activity::Reasoned(text)),
            Progress::Call { bytes } => on_activity(&Activity::Calling(bytes)),
            Progress::Retry { error, wait } => {
                tell::warn(&format!("{}; trying again in {wait:.1?}", error.cause));
            }
        });
        let reply = reply.inspect_err(|error| self.note_failure(error))?;
        ui::end_line();
        if ui::style().is_debug {
            show_json("reply", &json!(reply).to_string());
        }
        if reply.message.is_empty() {
            tell::warn("the model's reply was empty");
        }
        Ok(reply)
    }
}

/// Indented for a person at a terminal. Anywhere else it is the exact text, on one line.
fn show_json(label: &str, text: &str) {
    if io::stderr().is_terminal()
        && let Ok(value) = serde_json::from_str::<Value>(text)
    {
        tell::note(&format!("{label}: {value:#}"));
    } else {
        tell::note(&format!("{label}: {text}"));
    }
}
