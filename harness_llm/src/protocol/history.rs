//! Makes a history acceptable to the server at hand, whichever server wrote it.
//!
//! Each decision depends only on what came before, so a longer history encodes
//! as an extension of a shorter one and the server's cache still applies.

use std::borrow::Cow;
use std::collections::HashSet;

use serde_json::Value;

use crate::{Image, Message, Model, Protocol};

pub enum Entry<'a> {
    User(&'a str),
    Image(&'a Image),
    Assistant { text: &'a str, calls: Vec<Call<'a>>, reasoning: Option<&'a Value> },
    Result { id: String, text: &'a str, is_error: bool },
}

impl Entry<'_> {
    pub fn calls(&self) -> &[Call<'_>] {
        match self {
            Entry::Assistant { calls, .. } => calls,
            Entry::User(_) | Entry::Image(_) | Entry::Result { .. } => &[],
        }
    }
}

pub struct Call<'a> {
    pub id: String,
    /// As the model gave it.
    pub original_id: &'a str,
    pub name: &'a str,
    /// Always a JSON object.
    pub arguments: &'a str,
}

/// `used` holds the ids of all earlier calls, and gains those of these messages.
pub fn prepare<'a>(
    model: &Model,
    messages: &'a [Message],
    used: &mut HashSet<String>,
) -> Vec<Entry<'a>> {
    let origin = model.origin();
    let mut entries = Vec::new();
    let mut open: Vec<(&str, String)> = Vec::new();
    for message in messages {
        match message {
            Message::User(text) => entries.push(Entry::User(or(text, "(no text)"))),
            Message::Image(image) => entries.push(Entry::Image(image)),
            Message::Assistant(said) if said.is_empty() => {}
            Message::Assistant(said) => {
                open.clear();
                let own = said.reasoning.as_ref().filter(|reasoning| reasoning.origin == origin);
                // Its reasoning shows that this server chose the ids, and may refer to them.
                let own_ids = own.is_some() && model.encoding.ties_calls_to_reasoning();
                let mut calls = Vec::new();
                for call in &said.calls {
                    let accepted = own_ids || accepts_id(model.protocol, &call.id);
                    let id = wire_id(&call.id, accepted, used);
                    open.push((&call.id, id.clone()));
                    // Sent back as they came, a bad name or cut arguments would fail every request.
                    let name = if is_plain(&call.name, 64) { &call.name } else { "invalid_name" };
                    let whole = call.parse_arguments().is_ok();
                    calls.push(Call {
                        id,
                        original_id: &call.id,
                        name,
                        arguments: if whole { &call.arguments } else { "{}" },
                    });
                }
                let reasoning = own.map(|reasoning| &reasoning.data);
                entries.push(Entry::Assistant { text: &said.text, calls, reasoning });
            }
            Message::ToolResult { call_id, text, is_error } => {
                let position = open.iter().position(|(original, _)| original == call_id);
                let id = position.map_or(call_id.clone(), |position| open.remove(position).1);
                entries.push(Entry::Result {
                    id,
                    text: or(text, "(no output)"),
                    is_error: *is_error,
                });
            }
        }
    }
    entries
}

/// For the protocols whose results have no error flag.
pub fn flagged(text: &str, is_error: bool) -> Cow<'_, str> {
    if is_error { format!("Error: {text}").into() } else { text.into() }
}

fn accepts_id(protocol: Protocol, id: &str) -> bool {
    match protocol {
        Protocol::Chat => (1..=40).contains(&id.len()),
        Protocol::Messages | Protocol::Responses => is_plain(id, 64),
    }
}

/// Keeps an id that the server accepts and has not seen; numbers the others.
fn wire_id(id: &str, accepted: bool, used: &mut HashSet<String>) -> String {
    let mut number = used.len();
    let mut id = id.to_string();
    let mut usable = accepted;
    while !(usable && used.insert(id.clone())) {
        number += 1;
        (id, usable) = (format!("call{number:05}"), true);
    }
    id
}

fn is_plain(name: &str, longest: usize) -> bool {
    let plain = |byte: u8| byte.is_ascii_alphanumeric() || byte == b'_' || byte == b'-';
    (1..=longest).contains(&name.len()) && name.bytes().all(plain)
}

fn or<'a>(text: &'a str, placeholder: &'a str) -> &'a str {
    if text.trim().is_empty() { placeholder } else { text }
}
