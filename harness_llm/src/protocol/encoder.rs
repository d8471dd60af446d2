//! Turns a request into bytes, without encoding the same messages again at every step.
//!
//! A request mostly repeats the one before it. So each thread keeps its last
//! body, with the messages that it was made from. If the next request begins
//! with those very messages, only the rest is encoded. If it differs anywhere,
//! all of it is. The bytes are the same either way.

use std::cell::RefCell;
use std::collections::HashSet;
use std::sync::Arc;

use serde::Serialize;
use serde_json::Value;

use super::history::{self, Entry};
use super::{chat, messages, responses};
use crate::{Message, Model, Protocol, ToolSpec};

/// In every protocol, the history is a list and is the body's last field.
const CLOSING: &str = "]}";

thread_local! {
    static LAST: RefCell<Encoder> = RefCell::default();
}

/// A body in any protocol. The tools are borrowed, since copying their schemas costs more than writing them.
#[derive(Serialize)]
pub struct Body<Tool> {
    #[serde(flatten)]
    pub fields: Value,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub tools: Vec<Tool>,
    /// An object with one field, since the protocols differ on its name.
    #[serde(flatten)]
    pub history: Value,
}

pub fn encode(model: &Model, system: &str, tools: &[ToolSpec], history: &[Message]) -> Arc<String> {
    let opening = opening(model, system, tools);
    let (settled, latest) = history.split_at(latest_reply(history));
    LAST.with_borrow_mut(|encoder| {
        if !encoder.can_reuse(model, &opening, settled) {
            *encoder = Encoder::new(model, opening);
        }
        encoder.settle(model, &settled[encoder.settled.len()..]);
        encoder.finish(model, latest)
    })
}

/// The body, up to where the history begins.
fn opening(model: &Model, system: &str, tools: &[ToolSpec]) -> String {
    let empty = match model.protocol {
        Protocol::Chat => chat::empty_body(model, system, tools),
        Protocol::Messages => messages::empty_body(model, system, tools),
        Protocol::Responses => responses::empty_body(model, system, tools),
    };
    let mut text = empty.expect("strings, numbers and JSON values always serialise");
    text.truncate(text.len() - CLOSING.len());
    text
}

/// Where the latest reply begins. Protocols merge neighbours of one role, so it
/// is only before a reply that nothing added later can change the bytes.
fn latest_reply(history: &[Message]) -> usize {
    let begins_reply =
        |pair: &[Message]| !matches!(pair[0], Message::Assistant(_)) && is_reply(&pair[1]);
    history.windows(2).rposition(begins_reply).map_or(0, |position| position + 1)
}

/// An empty reply is never sent, and so keeps nothing apart.
fn is_reply(message: &Message) -> bool {
    matches!(message, Message::Assistant(said) if !said.is_empty())
}

#[derive(Default)]
struct Encoder {
    model: Option<Model>,
    opening: String,
    /// The messages that the first `settled_bytes` of the body hold, and their calls' ids.
    settled: Vec<Message>,
    settled_bytes: usize,
    ids: HashSet<String>,
    /// Shared with the last request. It is copied only if that request is still in use.
    body: Arc<String>,
}

impl Encoder {
    fn new(model: &Model, opening: String) -> Encoder {
        let (settled_bytes, body) = (opening.len(), Arc::new(opening.clone()));
        Encoder { model: Some(model.clone()), opening, settled_bytes, body, ..Encoder::default() }
    }

    /// Equality ignores the order of keys in reasoning, which a log never changes.
    fn can_reuse(&self, model: &Model, opening: &str, settled: &[Message]) -> bool {
        let Some(more) = settled.strip_prefix(self.settled.as_slice()) else { return false };
        self.model.as_ref() == Some(model)
            && self.opening == opening
            && more.first().is_none_or(is_reply)
    }

    /// Adds messages for good, in place of what `finish` added.
    fn settle(&mut self, model: &Model, more: &[Message]) {
        Arc::make_mut(&mut self.body).truncate(self.settled_bytes);
        let entries = history::prepare(model, more, &mut self.ids);
        self.push(model, &entries, false);
        self.settled.extend_from_slice(more);
        self.settled_bytes = self.body.len();
    }

    /// Adds messages for this request only.
    fn finish(&mut self, model: &Model, latest: &[Message]) -> Arc<String> {
        let entries = history::prepare(model, latest, &mut self.ids);
        for call in entries.iter().flat_map(Entry::calls) {
            self.ids.remove(&call.id);
        }
        self.push(model, &entries, true);
        Arc::make_mut(&mut self.body).push_str(CLOSING);
        Arc::clone(&self.body)
    }

    fn push(&mut self, model: &Model, entries: &[Entry], is_end: bool) {
        let list = match model.protocol {
            Protocol::Chat => chat::encode(model, entries),
            Protocol::Messages => messages::encode(entries, is_end),
            Protocol::Responses => responses::encode(entries),
        };
        let list = list.expect("strings, numbers and JSON values always serialise");
        let items = &list["[".len()..list.len() - "]".len()];
        let body = Arc::make_mut(&mut self.body);
        if !items.is_empty() && !body.ends_with('[') {
            body.push(',');
        }
        body.push_str(items);
    }
}
