//! Points at the first line in which two requests differ.

use harness_llm::{Message, ToolSpec};
use serde_json::json;

use crate::plumbing::text;

/// How much of a line to show on each side of the difference.
const CONTEXT_BYTES: usize = 50;

/// A piece of a request, under a name that the person will know.
#[derive(PartialEq)]
pub struct Part {
    name: String,
    text: String,
}

pub fn header_parts(system: &str, tools: &[ToolSpec]) -> Vec<Part> {
    let names: Vec<&str> = tools.iter().map(|tool| tool.name.as_str()).collect();
    let mut parts = vec![
        Part { name: "the system prompt".into(), text: system.into() },
        Part { name: "the list of tools".into(), text: names.join("\n") },
    ];
    for tool in tools {
        let text = format!("{}\n{:#}", tool.description, tool.parameters);
        parts.push(Part { name: format!("the tool `{}`", tool.name), text });
    }
    parts
}

pub fn message_parts(messages: &[Message]) -> Vec<Part> {
    let mut parts = Vec::new();
    for message in messages {
        let (kind, text) = match message {
            Message::User(text) => ("the user's", text.clone()),
            Message::Assistant(said) => {
                ("the model's", format!("{}\n{:#}", said.text, json!(said.calls)))
            }
            Message::ToolResult { text, is_error: false, .. } => ("a tool's result", text.clone()),
            Message::ToolResult { text, is_error: true, .. } => {
                ("a tool's result", format!("(an error) {text}"))
            }
        };
        parts.push(Part { name: format!("message {}, {kind}", parts.len() + 1), text });
    }
    parts
}

pub fn first(request: &str, old: &[Part], new: &[Part]) -> Option<String> {
    let at = (0..old.len().max(new.len())).find(|at| old.get(*at) != new.get(*at))?;
    let name = &old.get(at).or(new.get(at))?.name;
    let old = old.get(at).map_or("", |part| &part.text);
    let new = new.get(at).map_or("", |part| &part.text);
    let shared: usize =
        old.chars().zip(new.chars()).take_while(|(a, b)| a == b).map(|(a, _)| a.len_utf8()).sum();
    let line = old[..shared].matches('\n').count() + 1;
    let (old, new) = (around(old, shared), around(new, shared));
    Some(format!(
        "{request} differs at line {line} of {name}\n  recorded: {old:?}\n  this run: {new:?}"
    ))
}

fn around(text: &str, position: usize) -> String {
    let (before, after) = text.split_at(position);
    let before = before.rsplit('\n').next().unwrap_or_default();
    let after = after.split_inclusive('\n').next().unwrap_or_default();
    format!("{}{}", text::tail(before, CONTEXT_BYTES), text::head(after, CONTEXT_BYTES))
}
