//! A request, and everything that decides its bytes.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{Cancel, Message, protocol};

/// The names in a log are those that `LLM_PROVIDER` takes.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Protocol {
    #[serde(rename = "openai")]
    Chat,
    #[serde(rename = "anthropic")]
    Messages,
    #[serde(rename = "responses")]
    Responses,
}

/// Which model to ask, and how. It holds no secret, so it can be logged.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Model {
    pub protocol: Protocol,
    pub base_url: String,
    #[serde(rename = "model")]
    pub name: String,
    pub stream: bool,
    pub max_tokens: Option<u32>,
}

impl Model {
    pub(crate) fn offline(name: &str) -> Model {
        Model {
            protocol: Protocol::Chat,
            base_url: "offline".into(),
            name: name.into(),
            stream: true,
            max_tokens: None,
        }
    }

    /// The label on reasoning that came from this model, and may go back to it.
    pub(crate) fn origin(&self) -> String {
        format!("{:?} {} {}", self.protocol, self.base_url, self.name)
    }
}

/// What the model is told about a tool. `parameters` is a JSON Schema.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ToolSpec {
    pub name: String,
    pub description: String,
    pub parameters: Value,
}

pub struct Request<'a> {
    pub(crate) system: &'a str,
    pub(crate) tools: &'a [ToolSpec],
    pub(crate) messages: &'a [Message],
    pub(crate) body: Arc<String>,
    pub(crate) cancel: Cancel,
}

impl<'a> Request<'a> {
    /// Encodes the body. The same four arguments always give the same bytes.
    pub fn new(
        model: &Model,
        system: &'a str,
        tools: &'a [ToolSpec],
        messages: &'a [Message],
    ) -> Request<'a> {
        let body = protocol::encode(model, system, tools, messages);
        Request { system, tools, messages, body, cancel: Cancel::default() }
    }

    /// Lets `cancel` end the request while it connects, streams or waits to retry.
    pub fn cancelled_by(self, cancel: &Cancel) -> Request<'a> {
        Request { cancel: cancel.clone(), ..self }
    }

    pub fn body(&self) -> &str {
        &self.body
    }

    pub fn system(&self) -> &str {
        self.system
    }

    pub fn tools(&self) -> &[ToolSpec] {
        self.tools
    }

    pub fn messages(&self) -> &[Message] {
        self.messages
    }
}
