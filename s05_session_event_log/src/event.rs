//! The things that can happen in a session.

use harness_llm::{Assistant, Message, Model, Request, ToolCall, ToolSpec, Usage};
use serde::{Deserialize, Serialize};

use crate::approval::Decision;
use crate::output::{Output, ToolResult};
use crate::workspace::Seen;

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(tag = "type", content = "data")]
pub enum Event {
    #[serde(rename = "session/start")]
    SessionStart { version: u64 },
    /// Everything in a request but its messages. Written only when it changes.
    #[serde(rename = "request/header")]
    RequestHeader(Box<Header>),
    #[serde(rename = "request/start")]
    RequestStart { bytes: usize },
    #[serde(rename = "request/usage")]
    RequestUsage(Usage),
    /// `source` says who wrote it: `user`, or the part of the harness that did.
    #[serde(rename = "user/message")]
    UserMessage { source: String, text: String },
    #[serde(rename = "assistant/message")]
    AssistantMessage(Assistant),
    #[serde(rename = "tool/call")]
    ToolCall(ToolCall),
    #[serde(rename = "permission/decision")]
    PermissionDecision {
        call_id: String,
        #[serde(flatten)]
        decision: Decision,
    },
    #[serde(rename = "tool/result")]
    ToolResult {
        call_id: String,
        text: String,
        is_error: bool,
        #[serde(default, skip_serializing_if = "String::is_empty")]
        diff: String,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        duration_ms: Option<u64>,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        seen: Option<Box<Seen>>,
    },
    /// A type that some later program wrote.
    #[serde(other)]
    Unknown,
}

impl Event {
    pub fn message(source: &str, text: impl Into<String>) -> Event {
        Event::UserMessage { source: source.into(), text: text.into() }
    }

    pub fn result(call_id: &str, result: ToolResult, duration_ms: Option<u64>) -> Event {
        let is_error = result.is_err();
        let Output { text, diff, seen, .. } = result.unwrap_or_else(Output::from);
        Event::ToolResult { call_id: call_id.into(), text, is_error, diff, duration_ms, seen }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Header {
    #[serde(flatten)]
    pub model: Model,
    pub system: String,
    pub tools: Vec<ToolSpec>,
}

impl Header {
    pub fn request<'a>(&'a self, messages: &'a [Message]) -> Request<'a> {
        Request::new(&self.model, &self.system, &self.tools, messages)
    }
}
