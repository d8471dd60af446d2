//! Gives each line of a journal a number and a time, and tells a line of an unknown type from a damaged one.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::session::store;

/// A `required` line tells a program that does not know its type that it may not skip it.
pub fn encode(seq: usize, content: &impl Serialize, required: bool) -> Vec<u8> {
    #[derive(Serialize)]
    struct Line<T> {
        seq: usize,
        time: u64,
        #[serde(flatten)]
        content: T,
        #[serde(skip_serializing_if = "Option::is_none")]
        required: Option<bool>,
    }
    let line = Line { seq, time: store::now_ms(), content, required: required.then_some(true) };
    serde_json::to_vec(&line).expect("a line is only text, numbers and lists")
}

/// What every line has, whether or not we know its type.
#[derive(Deserialize)]
pub struct Envelope {
    seq: usize,
    #[serde(rename = "type")]
    pub kind: String,
    #[serde(default)]
    pub required: bool,
}

/// Reads the line whose number should be `seq`.
pub fn decode<T: DeserializeOwned>(seq: usize, line: &[u8]) -> Result<(Envelope, T), String> {
    let damaged = |error| format!("is not an event ({error}); repair it or start a new session");
    let envelope: Envelope = serde_json::from_slice(line).map_err(damaged)?;
    let content = match serde_json::from_slice(line) {
        Ok(content) => content,
        // A `#[serde(other)]` variant takes no data, so try the type alone.
        Err(error) => {
            serde_json::from_value(json!({ "type": envelope.kind })).map_err(|_| damaged(error))?
        }
    };
    if envelope.seq != seq {
        return Err(format!("has seq {}, not {seq}; repair it", envelope.seq));
    }
    Ok((envelope, content))
}
