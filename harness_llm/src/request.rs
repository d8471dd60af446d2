//! A request, and everything that decides its bytes.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{Cancel, Encoding, Message, protocol};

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

const OTHER_FAMILIES: [&str; 15] = [
    "codex", "deepseek", "doubao", "gemini", "gemma", "glm", "gpt", "grok", "kimi", "llama",
    "mimo", "minimax", "mistral", "nemotron", "qwen",
];

/// Which model to ask, and how. It holds no secret, so it can be logged.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Model {
    pub protocol: Protocol,
    pub base_url: String,
    #[serde(rename = "model")]
    pub name: String,
    pub stream: bool,
    pub max_tokens: Option<u32>,
    #[serde(flatten)]
    pub encoding: Encoding,
}

impl Model {
    pub(crate) fn offline(name: &str) -> Model {
        Model {
            protocol: Protocol::Chat,
            base_url: "offline".into(),
            name: name.into(),
            stream: true,
            max_tokens: None,
            encoding: Encoding::default(),
        }
    }

    /// The label on reasoning that came from this model, and may go back to it.
    pub(crate) fn origin(&self) -> String {
        format!("{:?} {} {}", self.protocol, self.base_url, self.name)
    }

    /// Only Claude binds a signature to all that came before it; other models want their
    /// reasoning back whatever has changed. A name that we do not know may be an alias of Claude.
    pub(crate) fn may_be_claude(&self) -> bool {
        let name = self.name.to_lowercase();
        let is_other = OTHER_FAMILIES.iter().any(|family| name.contains(family))
            || self.base_url.starts_with("https://api.openai.com/");
        self.is_named_claude() || !is_other
    }

    pub(crate) fn is_named_claude(&self) -> bool {
        self.name.to_lowercase().contains("claude")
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
    pub(crate) conversation: Option<String>,
}

impl<'a> Request<'a> {
    /// The same four arguments always give the same bytes.
    pub fn new(
        model: &Model,
        system: &'a str,
        tools: &'a [ToolSpec],
        messages: &'a [Message],
    ) -> Request<'a> {
        let body = protocol::encode(model, system, tools, messages);
        Request { system, tools, messages, body, cancel: Cancel::default(), conversation: None }
    }

    /// Lets `cancel` end the request while it connects, streams or waits to retry.
    pub fn cancelled_by(self, cancel: &Cancel) -> Request<'a> {
        Request { cancel: cancel.clone(), ..self }
    }

    /// Names the conversation, for a server that routes each to one cache. Only a hash is sent,
    /// and not in the body. Without a name, a provider's requests count as one conversation.
    pub fn in_conversation(self, name: &str) -> Request<'a> {
        Request { conversation: Some(name.into()), ..self }
    }

    pub fn body(&self) -> &str {
        &self.body
    }

    /// The name that [`in_conversation`](Request::in_conversation) gave.
    pub fn conversation(&self) -> Option<&str> {
        self.conversation.as_deref()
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
