//! The three wire protocols. Each module encodes a request and assembles a
//! reply; what they have in common is here. All of it is free of I/O.
//!
//! Encoders borrow from the history and write the plainest form that every
//! server takes. Decoders read untyped JSON, where a missing field is null.

mod chat;
mod encoder;
mod history;
mod messages;
mod responses;

use std::collections::HashSet;

use serde_json::Value;

use crate::error::one_line;
use crate::{Error, ErrorKind, Model, Progress, Protocol, Reasoning, Reply, Stop, sse};

pub use encoder::encode;

const MAX_EVENT_BYTES: usize = 16 << 20;
const MAX_REPLY_BYTES: usize = 128 << 20;

/// One protocol's way of putting a reply together.
trait Assembler {
    /// Takes one event of a stream, and returns the text that it adds.
    fn event(&mut self, event: &Value) -> Result<String, Error>;
    /// Takes a reply that came in one piece.
    fn whole(&mut self, body: &Value) -> Result<(), Error>;
    fn state(&self) -> State;
    /// The reasoning so far that a person could read. It only ever grows.
    fn readable_reasoning(&self) -> &str;
    /// The size of the calls' arguments so far.
    fn call_bytes(&self) -> usize;
    fn reply(&mut self, model: &Model) -> Reply;
}

#[derive(PartialEq)]
enum State {
    Incomplete,
    /// The reply is whole, though its usage may still follow.
    Complete,
    Ended,
}

/// Turns the body of a successful response into a reply. The first byte tells
/// JSON from a stream, because servers do not always send what was asked for.
pub struct Decoder {
    assembler: Box<dyn Assembler>,
    model: Model,
    parser: sse::Parser,
    /// The whole body, until it turns out to be a stream.
    plain: Option<Vec<u8>>,
    first_byte: Option<u8>,
    received: usize,
    shown_text: bool,
    shown_reasoning_bytes: usize,
    saw_done: bool,
}

impl Decoder {
    pub fn new(model: &Model) -> Decoder {
        Decoder {
            assembler: match model.protocol {
                Protocol::Chat => Box::new(chat::Partial::default()),
                Protocol::Messages => Box::new(messages::Partial::default()),
                Protocol::Responses => Box::new(responses::Partial::default()),
            },
            model: model.clone(),
            parser: sse::Parser::default(),
            plain: Some(Vec::new()),
            first_byte: None,
            received: 0,
            shown_text: false,
            shown_reasoning_bytes: 0,
            saw_done: false,
        }
    }

    /// Takes the next bytes of the body, and tells `watch` what they add.
    pub fn feed(&mut self, bytes: &[u8], watch: &mut dyn FnMut(Progress)) -> Result<(), Error> {
        self.received += bytes.len();
        let pending = self.plain.as_ref().map_or(self.parser.pending_bytes(), Vec::len);
        if self.received > MAX_REPLY_BYTES || pending + bytes.len() > MAX_EVENT_BYTES {
            let cause = "the reply is over the limit of 128 MiB, or of 16 MiB in one piece";
            return Err(Error::new(ErrorKind::Server, cause, "set LLM_MAX_TOKENS"));
        }
        self.first_byte = self.first_byte.or(bytes.iter().copied().find(u8::is_ascii_graphic));
        match (self.first_byte, &mut self.plain) {
            (None | Some(b'{' | b'[' | b'<'), Some(plain)) => plain.extend(bytes),
            _ => {
                let held = self.plain.take().unwrap_or_default();
                for data in self.parser.feed(&[&held, bytes].concat()) {
                    self.take_event(&data, watch)?;
                }
            }
        }
        Ok(())
    }

    /// Whether the stream's last event has come, so that there is no need to read on.
    pub fn has_ended(&self) -> bool {
        self.saw_done || self.assembler.state() == State::Ended
    }

    pub fn finish(mut self, watch: &mut dyn FnMut(Progress)) -> Result<Reply, Error> {
        if let Some(plain) = self.plain.take() {
            self.take_whole(String::from_utf8_lossy(&plain).trim_start_matches('\u{feff}'))?;
            self.show_more_reasoning(watch);
        } else if let Some(data) = self.parser.leftover()
            && (data == "[DONE]" || serde_json::from_str::<Value>(&data).is_ok())
        {
            self.take_event(&data, watch)?;
        }
        // A closed connection proves nothing: only the protocol can say that a reply is whole.
        if !self.saw_done && self.assembler.state() == State::Incomplete {
            return Err(Error::cut("the stream ended early"));
        }
        let mut reply = self.assembler.reply(&self.model);
        // Claude may end its turn with no words after a result, and would do so again if asked again.
        if reply.message.is_empty() && reply.stop == Stop::Finished && !self.model.is_named_claude()
        {
            return Err(Error::server("the model's reply was empty"));
        }
        tidy_calls(&mut reply);
        if let Some(reasoning) = &mut reply.message.reasoning {
            reasoning.origin = self.model.origin();
        }
        if !self.shown_text && !reply.message.text.is_empty() {
            watch(Progress::Text(&reply.message.text));
        }
        Ok(reply)
    }

    fn take_event(&mut self, data: &str, watch: &mut dyn FnMut(Progress)) -> Result<(), Error> {
        self.saw_done |= data == "[DONE]";
        if self.has_ended() {
            return Ok(());
        }
        let call_bytes = self.assembler.call_bytes();
        let text = self.assembler.event(&parse(data)?)?;
        if self.assembler.call_bytes() > call_bytes {
            watch(Progress::Call { bytes: self.assembler.call_bytes() });
        }
        self.show_more_reasoning(watch);
        if !text.is_empty() {
            self.shown_text = true;
            watch(Progress::Text(&text));
        }
        Ok(())
    }

    fn show_more_reasoning(&mut self, watch: &mut dyn FnMut(Progress)) {
        let more = &self.assembler.readable_reasoning()[self.shown_reasoning_bytes..];
        if !more.is_empty() {
            self.shown_reasoning_bytes += more.len();
            watch(Progress::Reasoning(more));
        }
    }

    fn take_whole(&mut self, body: &str) -> Result<(), Error> {
        if self.first_byte == Some(b'<') {
            return Err(Error::settings("the reply is a web page, not an API's", "check the URL"));
        }
        self.assembler.whole(&parse(body)?)
    }
}

/// Reads one JSON document, which may be an error in spite of the status 200.
fn parse(data: &str) -> Result<Value, Error> {
    let Ok(json) = serde_json::from_str::<Value>(data) else {
        return Err(Error::cut(format!("the reply is not whole JSON: `{}`", one_line(data))));
    };
    let places = [&json["error"], &json[0]["error"], &json["x_groq"]["error"]];
    let has_error = places.iter().any(|error| error.is_object() || !text(error).is_empty());
    let has_error = has_error || count(&json["base_resp"]["status_code"]) != 0;
    if has_error || json["type"] == "error" || json["object"] == "error" {
        return Err(Error::reported(200, data));
    }
    Ok(json)
}

/// Gives each call an id of its own, and reads no arguments as `{}`.
fn tidy_calls(reply: &mut Reply) {
    let mut used = HashSet::new();
    for call in &mut reply.message.calls {
        if call.id.is_empty() {
            call.id = format!("call_{}", used.len() + 1);
        }
        while !used.insert(call.id.clone()) {
            call.id = format!("{}_{}", call.id, used.len());
        }
        if call.arguments.trim().is_empty() {
            call.arguments = "{}".into();
        }
    }
}

fn reasoning(data: Value, signed: bool) -> Option<Box<Reasoning>> {
    Some(Box::new(Reasoning { origin: String::new(), signed, data, unsigned: Value::Null }))
}

/// `details` is what the server said about why, in the one protocol that has a place for it.
fn stop(reason: &str, details: &Value) -> Result<Stop, Error> {
    // Some servers add a detail, as in `content_filter: RECITATION`.
    match reason.split(':').next().unwrap_or_default().to_lowercase().as_str() {
        "" | "stop" | "stop_sequence" | "end" | "end_turn" | "eos" | "eos_token" | "complete"
        | "completed" | "tool_call" | "tool_calls" | "tool_use" | "function_call" => {
            Ok(Stop::Finished)
        }
        "length" | "model_length" | "max_tokens" | "max_output_tokens" => Ok(Stop::MaxTokens),
        "model_context_window_exceeded" => Err(Error::reported(400, "the context window is full")),

        "content_filter" | "refusal" | "sensitive" => {
            let mut why = vec![reason, text(&details["category"]), text(&details["explanation"])];
            why.retain(|part| !part.is_empty());
            let why = one_line(&why.join(": "));
            Err(Error::refusal(format!("the provider stopped the reply ({why})")))
        }
        // Such as `error`, or a call that the model could not form. Another try may work.
        _ => Err(Error::server(format!("the server gave up on the reply ({})", one_line(reason)))),
    }
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

fn count(value: &Value) -> u64 {
    value.as_u64().unwrap_or_default()
}

/// Arguments should come as text, but some servers send the object itself.
fn arguments(value: &Value) -> String {
    match value {
        Value::Null | Value::String(_) => text(value).to_string(),
        _ => value.to_string(),
    }
}

/// Adds a fragment to the string in `slot`, which may not hold one yet.
fn append(slot: &mut Value, fragment: &str) {
    match slot {
        Value::String(text) => text.push_str(fragment),
        _ => *slot = fragment.into(),
    }
}
