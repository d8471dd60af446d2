//! The histories that some real API refuses. All are refused here, on every protocol.

use std::collections::HashSet;

use super::request::{Message, Request, require};

pub fn check(request: &Request) -> Result<(), String> {
    let is_json = request.header("content-type") == Some("application/json");
    require(is_json, "the content type is not JSON")?;
    let mut names = HashSet::new();
    for name in &request.tools {
        require(is_name(name, 64) && names.insert(name), "a tool's name is invalid or repeated")?;
    }
    let (first, last) = (request.messages.first(), request.messages.last());
    require(matches!(first, Some(Message::User(_))), "the user does not speak first")?;
    require(!matches!(last, Some(Message::Assistant { .. })), "the assistant speaks last")?;

    let (mut ids, mut unanswered) = (HashSet::new(), HashSet::new());
    for message in &request.messages {
        match message {
            Message::Result { id, .. } => require(unanswered.remove(id), "a result has no call")?,
            _ if !unanswered.is_empty() => break,
            Message::User(text) => require(!text.trim().is_empty(), "a user message is blank")?,
            Message::Assistant { text, calls } => {
                require(!text.is_empty() || !calls.is_empty(), "an assistant message is empty")?;
                for call in calls {
                    require(is_name(&call.name, 64), "a call's name is invalid")?;
                    require(is_name(&call.id, 40), "a call's id is invalid")?;
                    require(ids.insert(&call.id), "a call's id is repeated")?;
                    require(call.arguments.is_object(), "a call's arguments are not an object")?;
                    unanswered.insert(&call.id);
                }
            }
        }
    }
    require(unanswered.is_empty(), "a call is not followed by its result")
}

fn is_name(name: &str, longest: usize) -> bool {
    let allowed = |byte: u8| byte.is_ascii_alphanumeric() || b"_-".contains(&byte);
    (1..=longest).contains(&name.len()) && name.bytes().all(allowed)
}
