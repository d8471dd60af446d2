//! OpenAI's Responses protocol, in which the history is one flat list of items.

use std::borrow::Cow;

use serde::Serialize;
use serde_json::{Value, json};

use super::encoder::Body;
use super::history::{Call, Entry, flagged};
use super::{Assembler, State, arguments, count, list, reasoning, stop, text};
use crate::{Error, Model, Reasoning, Reply, Stop, ToolCall, ToolSpec, Usage};

#[derive(Serialize)]
struct WireTool<'a> {
    #[serde(flatten)]
    tool: &'a ToolSpec,
    r#type: &'a str,
    strict: bool,
}

#[derive(Serialize)]
#[serde(tag = "type", rename_all = "snake_case")]
enum Item<'a> {
    Message {
        role: &'a str,
        content: &'a str,
    },
    #[serde(rename = "message")]
    Parts {
        role: &'a str,
        content: Vec<Value>,
    },
    FunctionCall {
        #[serde(skip_serializing_if = "Option::is_none")]
        id: Option<&'a str>,
        call_id: &'a str,
        name: &'a str,
        arguments: &'a str,
    },
    FunctionCallOutput {
        call_id: &'a str,
        output: Cow<'a, str>,
    },
    #[serde(untagged)]
    Verbatim(&'a Value),
}

pub fn empty_body(model: &Model, system: &str, tools: &[ToolSpec]) -> serde_json::Result<String> {
    // The server is to keep nothing, so reasoning has to travel with the history.
    let mut body = json!({ "model": model.name, "stream": model.stream, "store": false });
    if model.encoding.asks_for_encrypted_reasoning() {
        body["include"] = json!(["reasoning.encrypted_content"]);
    }
    if let Some(effort) = model.encoding.effort() {
        body["reasoning"] = json!({ "effort": effort });
    }
    if !system.is_empty() {
        body["instructions"] = system.into();
    }
    if let Some(max_tokens) = model.max_tokens {
        body["max_output_tokens"] = max_tokens.into();
    }
    let tools = tools.iter().map(describe).collect();
    serde_json::to_string(&Body {
        fields: model.encoding.merged(body),
        tools,
        history: json!({ "input": [] }),
    })
}

pub fn encode(history: &[Entry]) -> serde_json::Result<String> {
    let mut input = Vec::new();
    for entry in history {
        match entry {
            Entry::User(content) => input.push(Item::Message { role: "user", content }),
            Entry::Image(image) => {
                let part =
                    json!({ "type": "input_image", "image_url": image.url(), "detail": "auto" });
                input.push(Item::Parts { role: "user", content: vec![part] });
            }
            Entry::Result { id, text, is_error } => {
                input.push(Item::FunctionCallOutput {
                    call_id: id,
                    output: flagged(text, *is_error),
                });
            }
            Entry::Assistant { text, calls, reasoning } => {
                let mut calls = calls.iter();
                if reasoning.is_none() && !text.trim().is_empty() {
                    input.push(Item::Message { role: "assistant", content: text });
                }
                // Reasoning goes back among the items that it came with, in their order.
                for item in reasoning.map_or(&[][..], list) {
                    if item["type"] == "function_call" {
                        input.extend(calls.next().map(|call| call_item(call, item["id"].as_str())));
                    } else {
                        input.push(Item::Verbatim(item));
                    }
                }
                input.extend(calls.map(|call| call_item(call, None)));
            }
        }
    }
    serde_json::to_string(&input)
}

fn describe(tool: &ToolSpec) -> WireTool<'_> {
    // Left unsaid, the schema is made strict and its optional parameters become required.
    WireTool { tool, r#type: "function", strict: false }
}

fn call_item<'a>(call: &'a Call, id: Option<&'a str>) -> Item<'a> {
    Item::FunctionCall { id, call_id: &call.id, name: call.name, arguments: call.arguments }
}

#[derive(Default)]
pub struct Partial {
    items: Vec<Value>,
    readable_reasoning: String,
    call_bytes: usize,
    usage: Option<Usage>,
    stop: Option<Stop>,
}

impl Assembler for Partial {
    /// Deltas are only shown. The reply is built from finished items, which every server sends.
    fn event(&mut self, event: &Value) -> Result<String, Error> {
        match text(&event["type"]) {
            "response.output_text.delta" | "response.refusal.delta" => {
                return Ok(text(&event["delta"]).into());
            }
            "response.reasoning_text.delta" | "response.reasoning_summary_text.delta" => {
                self.readable_reasoning.push_str(text(&event["delta"]));
            }
            "response.reasoning_summary_part.added" if !self.readable_reasoning.is_empty() => {
                self.readable_reasoning.push_str("\n\n");
            }
            "response.function_call_arguments.delta" => {
                self.call_bytes += text(&event["delta"]).len()
            }
            "response.output_item.done" => self.items.push(event["item"].clone()),
            "response.completed" | "response.incomplete" => self.whole(&event["response"])?,
            "response.failed" => return Err(failure(&event["response"])),
            _ => {}
        }
        Ok(String::new())
    }

    fn whole(&mut self, response: &Value) -> Result<(), Error> {
        self.stop = Some(match text(&response["status"]) {
            "failed" | "cancelled" => return Err(failure(response)),
            "incomplete" => {
                stop(text(&response["incomplete_details"]["reason"]), &Value::Null)?;
                Stop::MaxTokens
            }
            status => stop(status, &Value::Null)?,
        });
        if self.items.len() < list(&response["output"]).len() {
            self.items = list(&response["output"]).to_vec();
        }
        self.add_late_reasoning(list(&response["output"]));
        let usage = &response["usage"];
        self.usage = usage["input_tokens"].as_u64().map(|input| Usage {
            input,
            cached: count(&usage["input_tokens_details"]["cached_tokens"]),
            output: count(&usage["output_tokens"]),
            reasoning: count(&usage["output_tokens_details"]["reasoning_tokens"]),
        });
        Ok(())
    }

    fn state(&self) -> State {
        if self.stop.is_some() { State::Ended } else { State::Incomplete }
    }

    fn readable_reasoning(&self) -> &str {
        &self.readable_reasoning
    }

    fn call_bytes(&self) -> usize {
        self.call_bytes
    }

    fn reply(&mut self, model: &Model) -> Reply {
        let stop = self.stop.unwrap_or_default();
        let mut reply = Reply { stop, usage: self.usage, ..Default::default() };
        let (mut layout, mut dropped_reasoning) = (Vec::new(), false);
        for item in &self.items {
            match text(&item["type"]) {
                "message" => {
                    for part in list(&item["content"]) {
                        reply.message.text.extend([text(&part["text"]), text(&part["refusal"])]);
                    }
                    layout.push(item.clone());
                }
                "function_call" => {
                    reply.message.calls.push(ToolCall {
                        id: text(&item["call_id"]).into(),
                        name: text(&item["name"]).into(),
                        arguments: arguments(&item["arguments"]),
                    });
                    layout.push(json!({ "type": "function_call", "id": item["id"] }));
                }
                "reasoning" if is_encrypted(item) || !list(&item["content"]).is_empty() => {
                    layout.push(item.clone());
                }
                // A bare id or summary points to something that the server did not store.
                "reasoning" => dropped_reasoning = true,
                _ => {}
            }
        }
        // The server refuses reasoning that nothing follows, and an id whose reasoning is gone.
        while layout.pop_if(|item| item["type"] == "reasoning").is_some() {}
        for item in
            layout.iter_mut().filter(|item| dropped_reasoning && item["type"] != "reasoning")
        {
            item.as_object_mut().and_then(|fields| fields.shift_remove("id"));
        }
        if layout.iter().any(|item| item["type"] == "reasoning" || item["phase"].is_string()) {
            let signed = model.may_be_claude() && layout.iter().any(is_encrypted);
            let has_phase = layout.iter().any(|item| item["phase"].is_string());
            let unsigned =
                if signed && has_phase { without_reasoning(&layout) } else { Value::Null };
            reply.message.reasoning = reasoning(layout.into(), signed)
                .map(|kept| Box::new(Reasoning { unsigned, ..*kept }));
        }
        reply
    }
}

impl Partial {
    /// Takes what only the final response holds. Azure keeps the encrypted content for it.
    fn add_late_reasoning(&mut self, output: &[Value]) {
        let was_streamed = !self.readable_reasoning.is_empty();
        for item in self.items.iter_mut().filter(|item| item["type"] == "reasoning") {
            let late = output.iter().find(|late| late["id"] == item["id"] && is_encrypted(late));
            if let Some(late) = late.filter(|_| !is_encrypted(item)) {
                *item = late.clone();
            }
            if !was_streamed {
                let parts = list(&item["summary"]).iter().chain(list(&item["content"]));
                self.readable_reasoning.extend(parts.map(|part| text(&part["text"])));
            }
        }
    }
}

/// The ids go too, since the server refuses an id whose reasoning is gone.
fn without_reasoning(layout: &[Value]) -> Value {
    let mut items = layout.to_vec();
    items.retain(|item| item["type"] != "reasoning");
    for fields in items.iter_mut().filter_map(Value::as_object_mut) {
        fields.shift_remove("id");
    }
    items.into()
}

fn is_encrypted(item: &Value) -> bool {
    !text(&item["encrypted_content"]).is_empty()
}

fn failure(response: &Value) -> Error {
    Error::reported(200, &json!({ "error": response["error"] }).to_string())
}
