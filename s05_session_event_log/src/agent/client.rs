//! Reaches the model that the settings name, and tells the person of retries and empty replies.

use std::io::{self, IsTerminal};

use harness_llm::{Model, Progress, Provider, Reply, Request, Settings};
use serde_json::{Value, json};

use crate::os::error::Error;
use crate::os::ui;

pub struct Client {
    provider: Box<dyn Provider>,
}

impl Client {
    /// Reads the `LLM_` settings, from the environment and from `.env`.
    pub fn connect() -> Result<Client, Error> {
        let settings = Settings::load()?;
        ui::note(&format!("model: {}", settings.summary));
        for warning in &settings.warnings {
            ui::warn(warning);
        }
        Ok(Client::new(settings.provider()))
    }

    pub fn new(provider: Box<dyn Provider>) -> Client {
        Client { provider }
    }

    pub fn model(&self) -> &Model {
        self.provider.model()
    }

    /// Waits for the whole reply. Meanwhile `on_text` is given its text, piece by piece.
    pub fn chat(&self, request: &Request, on_text: &mut dyn FnMut(&str)) -> Result<Reply, Error> {
        if ui::style().is_debug {
            show_json("request", request.body());
        }
        let reply = self.provider.chat(request, &mut |progress| match progress {
            Progress::Text(text) => on_text(text),
            Progress::Reasoning(_) | Progress::Call { .. } => {}
            Progress::Retry { error, wait } => {
                ui::warn(&format!("{}; trying again in {wait:.1?}", error.cause));
            }
        })?;
        ui::end_line();
        if ui::style().is_debug {
            show_json("reply", &json!(reply).to_string());
        }
        if reply.message.is_empty() {
            ui::warn("the model's reply was empty");
        }
        Ok(reply)
    }
}

/// Indented for a person at a terminal. Anywhere else it is the exact text, on one line.
fn show_json(label: &str, text: &str) {
    if io::stderr().is_terminal()
        && let Ok(value) = serde_json::from_str::<Value>(text)
    {
        ui::note(&format!("{label}: {value:#}"));
    } else {
        ui::note(&format!("{label}: {text}"));
    }
}
