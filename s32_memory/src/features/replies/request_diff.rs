//! Words the first difference between two requests: the part, the line, and both versions of it.

use harness_llm::{Message, Request};

use crate::features::replies::comparison::{self, Move, Parts};

pub fn in_header(old: &Request, new: &Request, moved: &Move) -> Option<String> {
    comparison::first_difference(&header_parts(old), &header_parts(new), moved)
}

pub fn in_messages(old: &Request, new: &Request, moved: &Move) -> Option<String> {
    comparison::first_difference(&message_parts(old), &message_parts(new), moved)
}

fn header_parts(request: &Request) -> Parts {
    let names: Vec<&str> = request.tools().iter().map(|tool| tool.name.as_str()).collect();
    let mut parts = vec![
        ("the system prompt".into(), request.system().into()),
        ("the list of tools".into(), names.join("\n")),
    ];
    for tool in request.tools() {
        parts.push((
            format!("the tool `{}`", tool.name),
            format!("{}\n{:#}", tool.description, tool.parameters),
        ));
    }
    parts
}

fn message_parts(request: &Request) -> Parts {
    let mut parts = Vec::new();
    for message in request.messages() {
        let mut text = message.text().to_string();
        let kind = match message {
            Message::ToolResult { is_error, .. } => {
                if *is_error {
                    text += "\n(marked as an error)";
                }
                "a tool's result"
            }
            Message::Assistant(said) => {
                for call in &said.calls {
                    text += &format!("\n{} {}", call.name, call.arguments);
                }
                "the model's"
            }
            _ => "the user's",
        };
        parts.push((format!("message {}, {kind}", parts.len() + 1), text));
    }
    parts
}
