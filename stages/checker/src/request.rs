//! A request's body: the rules that every one must keep, and what a check can ask about it.

use std::collections::HashSet;
use std::iter;

use serde_json::{Map, Value};

use crate::server::{MODEL, tokens};

pub struct Request {
    pub body: Value,
    pub messages: Vec<Message>,
    pub tokens: usize,
}

#[derive(PartialEq)]
pub struct Message {
    role: String,
    pub text: String,
    calls: Vec<Value>,
    /// The id of the call that a `tool` message answers.
    answers: Option<String>,
}

impl Request {
    /// An `Err` says what was expected instead.
    pub fn parse(bytes: &[u8]) -> Result<Request, String> {
        let body: Value = serde_json::from_slice(bytes)
            .map_err(|error| format!("a body that is JSON, but it is not: {error}"))?;
        if body["model"] != MODEL {
            return Err(format!("`model` to be the value of LLM_MODEL, which is \"{MODEL}\""));
        }
        let mut messages = Vec::new();
        for (index, message) in list(&body["messages"]).iter().enumerate() {
            let message = Message::parse(message);
            messages.push(message.map_err(|what| format!("messages[{index}] to have {what}"))?);
        }
        match messages.last() {
            None => return Err("`messages` to be a list with at least one message".into()),
            Some(last) if last.role == "assistant" && last.calls.is_empty() => {
                return Err("something to answer, but the last message is the model's own".into());
            }
            Some(_) => check_pairs(&messages)?,
        }
        Ok(Request { tokens: tokens(&body), body, messages })
    }

    /// Whether a message with this role holds `text`.
    pub fn has(&self, role: &str, text: &str) -> bool {
        self.messages.iter().any(|message| message.is(role, text))
    }

    /// Fails unless messages with these roles and texts come in this order. Others may be between.
    pub fn expect_in_order(&self, said: &[(&str, &str)]) -> Result<(), String> {
        let mut rest = self.messages.iter();
        for (role, text) in said {
            if !rest.any(|message| message.is(role, text)) {
                return Err(format!(
                    "the whole history, in order, \
                     but no `{role}` message with {text:?} is in its place"
                ));
            }
        }
        Ok(())
    }

    /// Fails unless the system prompt and then these messages come in this order, once each.
    pub fn expect_history(&self, said: &[(&str, &str)]) -> Result<(), String> {
        self.expect_system_prompt()?;
        self.expect_in_order(said)?;
        for (role, text) in said {
            if self.messages.iter().filter(|message| message.is(role, text)).count() > 1 {
                return Err(format!("each message once, but {text:?} is repeated"));
            }
        }
        Ok(())
    }

    pub fn expect_system_prompt(&self) -> Result<(), String> {
        let first = &self.messages[0];
        if first.role != "system" {
            return Err("the system prompt, a `system` message, to come first".into());
        }
        if self.messages[1..].contains(first) {
            return Err("the system prompt once, but it is repeated".into());
        }
        Ok(())
    }

    /// Fails unless one message has all these calls. Their arguments may be spaced in another way.
    pub fn expect_calls(&self, calls: &[Value]) -> Result<(), String> {
        let has_them = |message: &Message| {
            message.calls.len() == calls.len()
                && iter::zip(&message.calls, calls).all(|(kept, sent)| is_same_call(kept, sent))
        };
        if !self.messages.iter().any(has_them) {
            let id = calls[0]["id"].as_str().unwrap_or_default();
            return Err(format!("the model's message with `{id}`, with its calls as they came"));
        }
        Ok(())
    }

    /// Whether `text` is in any message, or in the arguments of any call.
    pub fn mentions(&self, text: &str) -> bool {
        self.messages.iter().any(|message| {
            message.text.contains(text)
                || message.calls.iter().any(|call| call.to_string().contains(text))
        })
    }

    pub fn result(&self, id: &str) -> Option<&str> {
        let answer = self.messages.iter().find(|said| said.answers.as_deref() == Some(id))?;
        Some(&answer.text)
    }

    pub fn offers_tools(&self) -> bool {
        !list(&self.body["tools"]).is_empty() && self.body["tool_choice"] != "none"
    }

    pub fn offers(&self, name: &str) -> bool {
        self.tool(name).is_some()
    }

    /// Fails unless the tool is offered, with a schema that requires these strings.
    pub fn expect_tool(&self, name: &str, strings: &[&str]) -> Result<(), String> {
        let Some(tool) = self.tool(name) else {
            return Err(format!(
                "`tools` to hold \
                 {{\"type\": \"function\", \"function\": {{\"name\": \"{name}\", ...}}}}"
            ));
        };
        let schema = &tool["parameters"];
        for string in strings {
            if schema["type"] != "object" || schema["properties"][string]["type"] != "string" {
                return Err(format!(
                    "the `parameters` of `{name}` to be the JSON Schema of an object, \
                     with the string `{string}` among its `properties`"
                ));
            }
            if !list(&schema["required"]).iter().any(|required| required == string) {
                return Err(format!("the schema of `{name}` to list `{string}` as `required`"));
            }
        }
        Ok(())
    }

    /// The `function` of the tool with this name.
    pub fn tool(&self, name: &str) -> Option<&Value> {
        let mut tools = list(&self.body["tools"]).iter();
        let tool =
            tools.find(|tool| tool["type"] == "function" && tool["function"]["name"] == name);
        tool.map(|tool| &tool["function"])
    }
}

impl Message {
    fn is(&self, role: &str, text: &str) -> bool {
        self.role == role && self.text.contains(text)
    }

    fn parse(message: &Value) -> Result<Message, &'static str> {
        let role = match message["role"].as_str() {
            Some("developer") => "system",
            Some(role @ ("system" | "user" | "assistant" | "tool")) => role,
            _ => return Err("a `role` of system, user, assistant or tool"),
        };
        let calls = list(&message["tool_calls"]).to_vec();
        for call in &calls {
            let strings = [&call["id"], &call["function"]["name"], &call["function"]["arguments"]];
            if call["type"] != "function" || !strings.iter().all(|field| field.is_string()) {
                return Err("its calls as the model sent them: each with an `id`, a `type`, and \
                            a `function` whose `name` and `arguments` are strings");
            }
        }
        let text = match &message["content"] {
            Value::String(text) => text.clone(),
            Value::Array(parts) => parts.iter().filter_map(|part| part["text"].as_str()).collect(),
            Value::Null if !calls.is_empty() => String::new(),
            _ => return Err("a `content` that is a string (or null, beside `tool_calls`)"),
        };
        let answers = message["tool_call_id"].as_str().filter(|_| role == "tool");
        if role == "tool" && answers.is_none() {
            return Err("a `tool_call_id`: the `id` of the call that it answers");
        }
        Ok(Message { role: role.into(), text, calls, answers: answers.map(String::from) })
    }
}

fn is_same_call(kept: &Value, sent: &Value) -> bool {
    let arguments = |call: &Value| -> Option<Map<String, Value>> {
        serde_json::from_str(call["function"]["arguments"].as_str()?).ok()
    };
    // Some servers refuse a history with broken arguments, so a program may replace those.
    let has_same_arguments = arguments(sent).is_none() || arguments(kept) == arguments(sent);
    kept["id"] == sent["id"]
        && kept["function"]["name"] == sent["function"]["name"]
        && has_same_arguments
}

/// Each call has exactly one result, before anything else is said.
fn check_pairs(messages: &[Message]) -> Result<(), String> {
    let (mut seen, mut open) = (HashSet::new(), Vec::new());
    for (index, message) in messages.iter().enumerate() {
        if let Some(id) = &message.answers {
            if !open.contains(&id.as_str()) {
                return Err(format!(
                    "each result to follow its call, but messages[{index}] answers `{id}`, \
                     and no such call is waiting before it"
                ));
            }
            open.retain(|other| other != id);
        } else if !open.is_empty() {
            break;
        }
        for id in message.calls.iter().filter_map(|call| call["id"].as_str()) {
            if !seen.insert(id) {
                return Err(format!("each call once, but messages[{index}] repeats `{id}`"));
            }
            open.push(id);
        }
    }
    match open.first() {
        Some(id) => Err(format!("a `tool` message straight after each call, but `{id}` has none")),
        None => Ok(()),
    }
}

fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}
