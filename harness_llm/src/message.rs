//! A conversation, in terms that no one protocol owns.

use std::ops::AddAssign;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

#[derive(Clone, Debug, PartialEq)]
pub enum Message {
    User(String),
    Assistant(Assistant),
    ToolResult { call_id: String, text: String, is_error: bool },
    Image(Image),
}

impl Message {
    pub fn text(&self) -> &str {
        match self {
            Message::User(text) | Message::ToolResult { text, .. } => text,
            Message::Image(image) => &image.name,
            Message::Assistant(assistant) => &assistant.text,
        }
    }

    /// Claude's reasoning is signed together with all that came before it. Call this
    /// on every kept message after changing the prompt, the tools or the history.
    pub fn drop_signed_reasoning(&mut self) {
        if let Message::Assistant(assistant) = self
            && let Some(mut reasoning) = assistant.reasoning.take_if(|reasoning| reasoning.signed)
            && !reasoning.unsigned.is_null()
        {
            reasoning.data = reasoning.unsigned.take();
            reasoning.signed = false;
            assistant.reasoning = Some(reasoning);
        }
    }
}

/// It is sent as the user's, since every protocol takes an image from there.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Image {
    /// What to call it where it cannot be shown. Like its size, this is not sent.
    pub name: String,
    pub width: usize,
    pub height: usize,
    /// Such as `image/png`.
    pub media_type: String,
    /// In base64. Shared, since a history is often copied.
    pub data: Arc<str>,
}

impl Image {
    pub(crate) fn url(&self) -> String {
        format!("data:{};base64,{}", self.media_type, self.data)
    }
}

/// What the model said, and the tools that it wants run.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Assistant {
    pub text: String,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub calls: Vec<ToolCall>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reasoning: Option<Box<Reasoning>>,
}

impl Assistant {
    pub fn is_empty(&self) -> bool {
        self.text.trim().is_empty() && self.calls.is_empty()
    }

    /// The text, trimmed, without the `<think>…</think>` that some models start it with.
    pub fn answer(&self) -> &str {
        let mut text = self.text.trim();
        // A chat template may have written the opening tag, which is then not part of the reply.
        if let Some((thought, rest)) = text.split_once("\n</think>")
            && !thought.contains("<think>")
        {
            text = rest.trim_start();
        }
        while text.starts_with("<think>") {
            text = text.split_once("</think>").map_or("", |(_, rest)| rest.trim_start());
        }
        text
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ToolCall {
    pub id: String,
    pub name: String,
    /// Exactly as the model wrote them. They should be a JSON object, and may not be.
    pub arguments: String,
}

impl ToolCall {
    pub fn parse_arguments(&self) -> Result<Map<String, Value>, serde_json::Error> {
        serde_json::from_str(&self.arguments)
    }
}

/// The model's thinking, in its server's own form. Only that server gets it back.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Reasoning {
    pub origin: String,
    /// Whether the server would refuse it once anything before it has changed.
    pub signed: bool,
    pub data: Value,
    /// What is left of `data` once its signed part has to go, if anything is.
    #[serde(default, skip_serializing_if = "Value::is_null")]
    pub unsigned: Value,
}

/// As JSON it is the same whichever protocol brought it, streamed or not.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Reply {
    #[serde(flatten)]
    pub message: Assistant,
    pub stop: Stop,
    /// `None` when the server did not say, which is not the same as zero.
    pub usage: Option<Usage>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Stop {
    /// The model ended its reply, with or without calls.
    #[default]
    Finished,
    /// The reply was cut off, so its last call may be incomplete.
    MaxTokens,
}

/// Token counts. `input` includes `cached`, and `output` includes `reasoning`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Usage {
    pub input: u64,
    pub cached: u64,
    pub output: u64,
    pub reasoning: u64,
}

impl AddAssign for Usage {
    fn add_assign(&mut self, other: Usage) {
        self.input = self.input.saturating_add(other.input);
        self.cached = self.cached.saturating_add(other.cached);
        self.output = self.output.saturating_add(other.output);
        self.reasoning = self.reasoning.saturating_add(other.reasoning);
    }
}

/// The rules that every real API has: the user speaks first, the assistant does
/// not speak last, and each call has one result before anything else is said.
pub fn check_history(messages: &[Message]) -> Result<(), String> {
    let mut open: Vec<&str> = Vec::new();
    for message in messages {
        match message {
            Message::ToolResult { call_id, .. } => {
                let Some(position) = open.iter().position(|id| id == call_id) else {
                    return Err(format!("the result for `{call_id}` follows no such call"));
                };
                open.remove(position);
            }
            _ if !open.is_empty() => break,
            Message::User(text) if text.trim().is_empty() => {
                return Err("a user message is empty".into());
            }
            Message::User(_) | Message::Image(_) => {}
            Message::Assistant(said) => open.extend(said.calls.iter().map(|call| call.id.as_str())),
        }
    }
    match (open.first(), messages.first(), messages.last()) {
        (Some(id), ..) => Err(format!("the call `{id}` has no result")),
        (_, _, Some(Message::Assistant(_))) => Err("the last message is the assistant's".into()),
        (_, Some(Message::User(_) | Message::Image(_)), _) => Ok(()),
        _ => Err("the first message is not the user's".into()),
    }
}
