//! Reaches the model that the settings name, and tells the person of retries and empty replies.

use harness_llm::{Model, Prices, Progress, Provider, Reply, Request, Settings};

use crate::plumbing::error::Error;
use crate::plumbing::ui;

pub struct Client {
    provider: Box<dyn Provider>,
    prices: Option<Prices>,
}

impl Client {
    /// Reads the `LLM_` settings, from the environment and from `.env`.
    pub fn connect() -> Result<Client, Error> {
        let settings = Settings::load()?;
        ui::note(&format!("model: {}", settings.summary));
        for warning in &settings.warnings {
            ui::warn(warning);
        }
        Ok(Client { prices: settings.prices, provider: settings.provider() })
    }

    pub fn new(provider: Box<dyn Provider>) -> Client {
        Client { provider, prices: None }
    }

    pub fn model(&self) -> &Model {
        self.provider.model()
    }

    pub fn prices(&self) -> Option<Prices> {
        self.prices
    }

    /// Waits for the whole reply. Meanwhile `on_text` is given its text, piece by piece.
    pub fn chat(&self, request: &Request, on_text: &mut dyn FnMut(&str)) -> Result<Reply, Error> {
        if ui::style().is_debug {
            ui::note(&format!("request: {}", request.body()));
        }
        let reply = self.provider.chat(request, &mut |progress| match progress {
            Progress::Text(text) => on_text(text),
            Progress::Retry { error, wait } => {
                ui::warn(&format!("{}; trying again in {wait:.1?}", error.cause));
            }
        })?;
        ui::end_line();
        if reply.message.is_empty() {
            ui::warn("the model's reply was empty");
        }
        Ok(reply)
    }
}
