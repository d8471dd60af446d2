//! Anthropic's Messages protocol, in which a message is a list of blocks.

use std::collections::BTreeMap;

use serde::Serialize;
use serde_json::value::RawValue;
use serde_json::{Map, Value, json};

use super::encoder::Body;
use super::history::{Call, Entry};
use super::{Assembler, State, append, arguments, count, list, reasoning, stop, text};
use crate::{Error, Model, Reply, Stop, ToolCall, ToolSpec, Usage};

#[derive(Serialize)]
struct WireTool<'a> {
    name: &'a str,
    description: &'a str,
    input_schema: &'a Value,
    #[serde(skip_serializing_if = "Option::is_none")]
    eager_input_streaming: Option<bool>,
}

#[derive(Serialize)]
struct WireMessage<'a> {
    role: &'a str,
    content: Vec<Block<'a>>,
}

#[derive(Serialize)]
#[serde(tag = "type", rename_all = "snake_case")]
enum Block<'a> {
    Text {
        text: &'a str,
    },
    Image {
        source: Value,
    },
    ToolUse {
        id: &'a str,
        name: &'a str,
        input: &'a RawValue,
    },
    ToolResult {
        tool_use_id: &'a str,
        content: &'a str,
        is_error: bool,
    },
    #[serde(untagged)]
    Verbatim(&'a Value),
    #[serde(untagged)]
    Cached(Value),
}

/// The server caches everything up to a block that carries this marker.
fn cached(block: Block) -> Block {
    let mut block = json!(block);
    block["cache_control"] = json!({ "type": "ephemeral" });
    Block::Cached(block)
}

pub fn empty_body(model: &Model, system: &str, tools: &[ToolSpec]) -> serde_json::Result<String> {
    let max_tokens = model.max_tokens.unwrap_or(default_cap(model));
    let mut body = json!({ "model": model.name, "stream": model.stream, "max_tokens": max_tokens });
    match model.encoding.effort() {
        Some("none") => body["thinking"] = json!({ "type": "disabled" }),
        Some(effort) => {
            body["output_config"] = json!({ "effort": effort });
            // Unless it is asked to, Claude shows none of its thinking. 4.5 does not know the request.
            if is_claude(model) && !model.name.contains("4-5") && !model.name.contains("4.5") {
                body["thinking"] = json!({ "type": "adaptive", "display": "summarized" });
            }
        }
        None => {}
    }
    if !system.trim().is_empty() {
        body["system"] = json!([cached(Block::Text { text: system })]);
    }
    let tools = tools.iter().map(|tool| describe(model, tool)).collect();
    serde_json::to_string(&Body {
        fields: model.encoding.merged(body),
        tools,
        history: json!({ "messages": [] }),
    })
}

/// `is_end` says that the request ends with these entries, so the cache's marker belongs here.
pub fn encode(history: &[Entry], is_end: bool) -> serde_json::Result<String> {
    let mut messages: Vec<WireMessage> = Vec::new();
    for entry in history {
        let (role, content) = match entry {
            Entry::User(text) => ("user", vec![Block::Text { text }]),
            Entry::Image(image) => {
                let source =
                    json!({ "type": "base64", "media_type": image.media_type, "data": image.data });
                ("user", vec![Block::Image { source }])
            }
            Entry::Result { id, text, is_error } => (
                "user",
                vec![Block::ToolResult { tool_use_id: id, content: text, is_error: *is_error }],
            ),
            Entry::Assistant { text, calls, reasoning } => {
                ("assistant", assistant_blocks(text, calls, *reasoning)?)
            }
        };
        match messages.last_mut() {
            Some(last) if last.role == role => last.content.extend(content),
            _ => messages.push(WireMessage { role, content }),
        }
    }
    if let Some(last) = messages.last_mut().filter(|last| is_end && last.role == "user") {
        let marked = last.content.pop().map(cached);
        last.content.extend(marked);
    }
    serde_json::to_string(&messages)
}

fn is_claude(model: &Model) -> bool {
    model.encoding.suits_the_vendor() && model.is_named_claude()
}

/// The protocol requires a cap, and thinking counts against it.
fn default_cap(model: &Model) -> u32 {
    match model.encoding.effort() {
        Some("xhigh" | "max") if is_claude(model) => 64_000,
        Some("high") if is_claude(model) => 32_000,
        _ => 16_384,
    }
}

fn describe<'a>(model: &Model, tool: &'a ToolSpec) -> WireTool<'a> {
    // Held back until it is whole, a long call would pass for a silent server.
    let may_be_long = is_claude(model) && model.max_tokens.unwrap_or(default_cap(model)) > 16_384;
    WireTool {
        name: &tool.name,
        description: &tool.description,
        input_schema: &tool.parameters,
        eager_input_streaming: (may_be_long && model.stream).then_some(true),
    }
}

/// Thinking must return in its place among the other blocks. `layout` is the
/// reply's own list, with a placeholder where each call stood.
fn assistant_blocks<'a>(
    text: &'a str,
    calls: &'a [Call],
    layout: Option<&'a Value>,
) -> serde_json::Result<Vec<Block<'a>>> {
    let mut uses = Vec::new();
    for Call { id, name, arguments, .. } in calls {
        uses.push(Block::ToolUse { id, name, input: serde_json::from_str(arguments)? });
    }
    let mut uses = uses.into_iter();
    let mut blocks = Vec::new();
    match layout {
        Some(layout) => blocks.extend(list(layout).iter().filter_map(|block| {
            if block["type"] == "tool_use" { uses.next() } else { Some(Block::Verbatim(block)) }
        })),
        None if text.trim().is_empty() => {}
        None => blocks.push(Block::Text { text }),
    }
    blocks.extend(uses);
    Ok(blocks)
}

#[derive(Default)]
pub struct Partial {
    /// By the server's index. Each value is a JSON object.
    blocks: BTreeMap<u64, Value>,
    readable_reasoning: String,
    usage: Map<String, Value>,
    thinking_tokens: u64,
    stop: Option<Stop>,
    ended: bool,
}

impl Assembler for Partial {
    fn event(&mut self, event: &Value) -> Result<String, Error> {
        let (index, delta) = (count(&event["index"]), &event["delta"]);
        match text(&event["type"]) {
            "message_start" => self.update_usage(&event["message"]["usage"]),
            "content_block_start" if event["content_block"].is_object() => {
                self.blocks.insert(index, event["content_block"].clone());
                self.readable_reasoning.push_str(text(&event["content_block"]["thinking"]));
                return Ok(text(&event["content_block"]["text"]).into());
            }
            "content_block_delta" => {
                let block = self.blocks.entry(index).or_insert_with(|| json!({ "type": "text" }));
                for field in ["text", "thinking", "signature", "partial_json"] {
                    if let Some(fragment) = delta[field].as_str() {
                        append(&mut block[field], fragment);
                    }
                }
                self.readable_reasoning.push_str(text(&delta["thinking"]));
                return Ok(text(&delta["text"]).into());
            }
            "message_delta" => {
                self.update_usage(&event["usage"]);
                if let Some(reason) = delta["stop_reason"].as_str() {
                    self.stop = Some(stop(reason, &delta["stop_details"])?);
                }
            }
            "message_stop" => self.ended = true,
            _ => {}
        }
        Ok(String::new())
    }

    fn whole(&mut self, body: &Value) -> Result<(), Error> {
        let blocks = list(&body["content"]).iter().filter(|block| block.is_object());
        self.blocks = (0..).zip(blocks.cloned()).collect();
        self.readable_reasoning =
            self.blocks.values().map(|block| text(&block["thinking"])).collect();
        self.update_usage(&body["usage"]);
        self.stop = Some(stop(text(&body["stop_reason"]), &body["stop_details"])?);
        Ok(())
    }

    fn state(&self) -> State {
        match (self.ended, self.stop) {
            (true, _) => State::Ended,
            (false, Some(_)) => State::Complete,
            (false, None) => State::Incomplete,
        }
    }

    fn readable_reasoning(&self) -> &str {
        &self.readable_reasoning
    }

    fn call_bytes(&self) -> usize {
        self.blocks.values().map(|block| text(&block["partial_json"]).len()).sum()
    }

    fn reply(&mut self, model: &Model) -> Reply {
        let mut reply = Reply { stop: self.stop.unwrap_or_default(), ..Default::default() };
        let is_claudes = self.is_claudes(model);
        let (mut layout, mut thought) = (Vec::new(), false);
        for block in self.blocks.values() {
            match text(&block["type"]) {
                "text" => {
                    reply.message.text.push_str(text(&block["text"]));
                    // The server may send a blank block, but refuses to get one.
                    if !text(&block["text"]).trim().is_empty() {
                        layout.push(json!({ "type": "text", "text": block["text"] }));
                    }
                }
                "tool_use" => {
                    let streamed = !text(&block["partial_json"]).is_empty();
                    reply.message.calls.push(ToolCall {
                        id: text(&block["id"]).into(),
                        name: text(&block["name"]).into(),
                        arguments: arguments(
                            &block[if streamed { "partial_json" } else { "input" }],
                        ),
                    });
                    layout.push(json!({ "type": "tool_use" }));
                }
                // Claude refuses its own thinking without the signature.
                "thinking" if is_claudes && text(&block["signature"]).is_empty() => {}
                "thinking" | "redacted_thinking" => {
                    layout.push(block.clone());
                    thought = true;
                }
                _ => {}
            }
        }
        if thought {
            reply.message.reasoning = reasoning(layout.into(), is_claudes);
        }
        let tokens = |name: &str| self.usage.get(name).map_or(0, count);
        let cached = tokens("cache_read_input_tokens");
        // Unlike the others, this protocol leaves cached tokens out of its input count.
        let fresh = tokens("input_tokens").saturating_add(tokens("cache_creation_input_tokens"));
        let (input, output) = (fresh.saturating_add(cached), tokens("output_tokens"));
        let usage = Usage { input, cached, output, reasoning: self.thinking_tokens };
        reply.usage = (!self.usage.is_empty()).then_some(usage);
        reply
    }
}

impl Partial {
    /// Claude signs all its thinking, unless the reply is cut off first.
    fn is_claudes(&self, model: &Model) -> bool {
        let is_signed = |block: &Value| {
            !text(&block["signature"]).is_empty() || block["type"] == "redacted_thinking"
        };
        let never_signs = self.stop == Some(Stop::Finished) && !self.blocks.values().any(is_signed);
        model.is_named_claude() || (model.may_be_claude() && !never_signs)
    }

    fn update_usage(&mut self, usage: &Value) {
        let thinking_tokens = usage["output_tokens_details"]["thinking_tokens"].as_u64();
        self.thinking_tokens = thinking_tokens.unwrap_or(self.thinking_tokens);
        let counts = usage.as_object().into_iter().flatten().filter(|(_, value)| value.is_u64());
        self.usage.extend(counts.map(|(name, value)| (name.clone(), value.clone())));
    }
}
