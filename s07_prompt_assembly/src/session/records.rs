//! The data inside events. These structs are the log's format, so a field's name must never change.

use std::fmt;

use harness_llm::{Message, Model, Request, ToolSpec};
use serde::{Deserialize, Serialize};
use serde_json::json;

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

/// Who wrote a message that the model takes as the user's.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Source {
    User,
    Harness,
    /// A part of some later program.
    #[serde(untagged)]
    Other(String),
}

impl fmt::Display for Source {
    /// Its name in the log.
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(json!(self).as_str().unwrap_or_default())
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Decision {
    pub by: String,
    pub allowed: bool,
    pub reason: String,
}

impl Decision {
    pub fn allow(by: &str, reason: &str) -> Decision {
        Decision { by: by.into(), allowed: true, reason: reason.into() }
    }

    pub fn deny(by: &str, reason: &str) -> Decision {
        Decision { by: by.into(), allowed: false, reason: reason.into() }
    }
}

/// A file as the model last knew it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Seen {
    pub path: String,
    pub hash: u64,
    /// The first line that the model was not shown whole.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub unread: Option<usize>,
}
