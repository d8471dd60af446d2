//! A request, and everything that decides its bytes.

use std::sync::{Arc, OnceLock};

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
    model: Model,
    encoding: Encoding,
    pub(crate) system: &'a str,
    pub(crate) tools: &'a [ToolSpec],
    pub(crate) messages: &'a [Message],
    /// Encoded when first wanted, so that choosing an encoding costs nothing.
    body: OnceLock<Arc<String>>,
    pub(crate) cancel: Cancel,
    pub(crate) conversation: Option<String>,
    pub(crate) show_reasoning: &'a (dyn Fn(&str) + Sync),
}

impl<'a> Request<'a> {
    /// A request in the default [`Encoding`]. The same four arguments always give the same bytes.
    /// [`Provider::request`](crate::Provider::request) makes one in the provider's own.
    pub fn new(
        model: &Model,
        system: &'a str,
        tools: &'a [ToolSpec],
        messages: &'a [Message],
    ) -> Request<'a> {
        Request {
            model: model.clone(),
            encoding: Encoding::default(),
            system,
            tools,
            messages,
            body: OnceLock::new(),
            cancel: Cancel::default(),
            conversation: None,
            show_reasoning: &|_| {},
        }
    }

    pub fn with_encoding(self, encoding: &Encoding) -> Request<'a> {
        Request { encoding: encoding.clone(), body: OnceLock::new(), ..self }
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

    /// Passes each piece of readable reasoning to `show` as it arrives. A retry makes it void.
    pub fn on_reasoning(self, show: &'a (dyn Fn(&str) + Sync)) -> Request<'a> {
        Request { show_reasoning: show, ..self }
    }

    pub fn body(&self) -> &str {
        self.shared_body()
    }

    pub(crate) fn shared_body(&self) -> &Arc<String> {
        let Request { model, encoding, system, tools, messages, .. } = self;
        self.body.get_or_init(|| protocol::encode(model, encoding, system, tools, messages))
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
