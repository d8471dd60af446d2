//! The things that can happen in a session. The log holds one to a line:
//!
//! ```text
//! {"seq":2,"time":1798318194752,"type":"user/message","data":{"source":"user","text":"Hi"}}
//! ```

use harness_llm::{Assistant, ToolCall, Usage};
use serde::{Deserialize, Serialize};

use crate::session::records::{Decision, Header, Seen, Source};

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
    #[serde(rename = "request/refused")]
    RequestRefused {},
    #[serde(rename = "user/message")]
    UserMessage { source: Source, text: String },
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
        seen: Option<Seen>,
    },
    /// At the prices of that moment. A later run may have another model.
    #[serde(rename = "request/cost")]
    RequestCost { dollars: f64 },
    #[serde(rename = "turn/start")]
    TurnStart {},
    #[serde(rename = "turn/end")]
    TurnEnd { reason: String },
    #[serde(rename = "step/start")]
    StepStart {},
    #[serde(rename = "step/end")]
    StepEnd {},
    /// A type that some later program wrote.
    #[serde(other)]
    Unknown,
}

impl Event {
    pub fn message(source: Source, text: &str) -> Event {
        Event::UserMessage { source, text: text.into() }
    }
}
