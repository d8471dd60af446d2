//! Chat Completions: OpenAI's older protocol, and the one that most servers copy.

use std::borrow::Cow;
use std::mem;

use serde::Serialize;
use serde_json::{Map, Value, json};

use super::encoder::Body;
use super::history::{Call, Entry, flagged};
use super::{Assembler, State, append, arguments, count, list, reasoning, stop, text};
use crate::{Assistant, Error, Model, Reply, Stop, ToolCall, ToolSpec, Usage};

const REASONING_FIELDS: [&str; 3] = ["reasoning_content", "reasoning", "reasoning_text"];

#[derive(Serialize)]
struct WireTool<'a> {
    r#type: &'a str,
    function: &'a ToolSpec,
}

/// Plain text wherever that will do, since some servers take nothing else.
#[derive(Serialize)]
#[serde(untagged)]
enum Content<'a> {
    Text(Cow<'a, str>),
    Parts(Vec<Value>),
}

impl Default for Content<'_> {
    fn default() -> Self {
        Content::Text("".into())
    }
}

impl Content<'_> {
    fn join(self, more: Self) -> Self {
        match (self, more) {
            (Content::Text(text), Content::Text(more)) => Content::Text(text + "\n\n" + more),
            (first, more) => Content::Parts([first.into_parts(), more.into_parts()].concat()),
        }
    }

    fn into_parts(self) -> Vec<Value> {
        match self {
            Content::Text(text) => vec![json!({ "type": "text", "text": text })],
            Content::Parts(parts) => parts,
        }
    }
}

#[derive(Default, Serialize)]
struct WireMessage<'a> {
    role: &'a str,
    content: Content<'a>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    tool_calls: Vec<WireCall<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    tool_call_id: Option<&'a str>,
    #[serde(flatten)]
    reasoning: Map<String, Value>,
}

#[derive(Serialize)]
struct WireCall<'a> {
    id: &'a str,
    r#type: &'a str,
    function: Function<'a>,
    #[serde(skip_serializing_if = "Value::is_null")]
    extra_content: &'a Value,
}

#[derive(Serialize)]
struct Function<'a> {
    name: &'a str,
    arguments: &'a str,
}

pub fn empty_body(model: &Model, system: &str, tools: &[ToolSpec]) -> serde_json::Result<String> {
    let mut body = json!({ "model": model.name, "stream": model.stream });
    if model.stream {
        body["stream_options"] = json!({ "include_usage": true });
    }
    if let Some(max_tokens) = model.max_tokens {
        // No one name works everywhere.
        let openai =
            ["api.openai.com", ".azure.com"].iter().any(|host| model.base_url.contains(host));
        body[if openai { "max_completion_tokens" } else { "max_tokens" }] = max_tokens.into();
    }
    if let Some(effort) = model.encoding.effort() {
        body["reasoning_effort"] = effort.into();
    }
    // OpenRouter caches a request to Claude only if it is asked to.
    if model.encoding.suits_the_vendor()
        && model.is_named_claude()
        && model.base_url.contains("openrouter.ai")
    {
        body["cache_control"] = json!({ "type": "ephemeral" });
    }
    let tools = tools.iter().map(|function| WireTool { r#type: "function", function }).collect();
    let system = (!system.is_empty()).then(|| json!({ "role": "system", "content": system }));
    let history = json!({ "messages": Vec::from_iter(system) });
    serde_json::to_string(&Body { fields: model.encoding.merged(body), tools, history })
}

pub fn encode(model: &Model, history: &[Entry]) -> serde_json::Result<String> {
    let mut messages: Vec<WireMessage> = Vec::new();
    for entry in history {
        let message = wire_message(model, entry);
        match messages.last_mut() {
            // Some chat templates refuse two user messages in a row.
            Some(last) if last.role == "user" && message.role == "user" => {
                last.content = mem::take(&mut last.content).join(message.content);
            }
            _ => messages.push(message),
        }
    }
    serde_json::to_string(&messages)
}

fn wire_message<'a>(model: &Model, entry: &'a Entry) -> WireMessage<'a> {
    match entry {
        Entry::User(text) => WireMessage {
            role: "user",
            content: Content::Text((*text).into()),
            ..Default::default()
        },
        Entry::Image(image) => {
            let part = json!({ "type": "image_url", "image_url": { "url": image.url() } });
            WireMessage { role: "user", content: Content::Parts(vec![part]), ..Default::default() }
        }
        Entry::Result { id, text, is_error } => WireMessage {
            role: "tool",
            content: Content::Text(flagged(text, *is_error)),
            tool_call_id: Some(id),
            ..Default::default()
        },
        Entry::Assistant { text, calls, reasoning } => {
            let kept = reasoning.unwrap_or(&Value::Null);
            let mut reasoning = kept["fields"].as_object().cloned().unwrap_or_default();
            if demands_reasoning(model, calls) {
                reasoning.entry("reasoning_content").or_insert("".into());
            }
            if model.encoding.ties_calls_to_reasoning()
                && let Some(Value::Array(details)) = reasoning.get_mut("reasoning_details")
            {
                follow_renamed_calls(details, calls);
            }
            let tool_calls = calls.iter().enumerate().map(|(position, call)| WireCall {
                id: &call.id,
                r#type: "function",
                function: Function { name: call.name, arguments: call.arguments },
                extra_content: &kept["calls"][position],
            });
            let (content, tool_calls) = (Content::Text((*text).into()), tool_calls.collect());
            WireMessage { role: "assistant", content, tool_calls, tool_call_id: None, reasoning }
        }
    }
}

/// DeepSeek demands the field even when it is empty, and so does Kimi beside a call. Other servers refuse it.
fn demands_reasoning(model: &Model, calls: &[Call]) -> bool {
    let is_kimi =
        model.encoding.suits_the_vendor() && model.name.to_lowercase().starts_with("kimi");
    let demands = model.name.starts_with("deepseek-") || (is_kimi && !calls.is_empty());
    demands && !model.base_url.contains("groq.com")
}

/// OpenRouter finds the call that a signature belongs to by its id.
fn follow_renamed_calls(details: &mut [Value], calls: &[Call]) {
    for detail in details {
        if let Some(call) = calls.iter().find(|call| detail["id"] == call.original_id) {
            detail["id"] = call.id.as_str().into();
        }
    }
}

#[derive(Default)]
pub struct Partial {
    readable_reasoning: String,
    text: String,
    calls: Vec<PartialCall>,
    /// Reasoning, under the name that it came with.
    thought: Option<(&'static str, String)>,
    /// Reasoning that came among the parts of `content`. No server wants it back.
    inline_thought: String,
    details: Vec<Value>,
    stop: Option<Stop>,
    usage: Option<Usage>,
}

#[derive(Default)]
struct PartialCall {
    index: Option<u64>,
    call: ToolCall,
    extra_content: Value,
}

impl Assembler for Partial {
    fn event(&mut self, event: &Value) -> Result<String, Error> {
        let choice = &event["choices"][0];
        // Usage comes in one of three places, and is cumulative when it comes twice.
        for usage in [&event["usage"], &choice["usage"], &event["x_groq"]["usage"]] {
            self.usage = read_usage(usage).or(self.usage);
        }
        let reason = text(&choice["finish_reason"]);
        if !reason.is_empty() && self.stop != Some(Stop::MaxTokens) {
            self.stop = Some(stop(reason, &Value::Null)?);
        }
        let delta = if choice["delta"].is_object() { &choice["delta"] } else { &choice["message"] };
        self.add_reasoning(delta);
        for fragment in list(&delta["tool_calls"]) {
            self.add_call(fragment, choice["delta"].is_object());
        }
        let mut added = [text(&delta["content"]), text(&delta["refusal"])].concat();
        for part in list(&delta["content"]) {
            added.push_str(text(&part["text"]));
            for thought in list(&part["thinking"]) {
                self.inline_thought.push_str(text(&thought["text"]));
                self.readable_reasoning.push_str(text(&thought["text"]));
            }
        }
        self.text.push_str(&added);
        Ok(added)
    }

    fn whole(&mut self, body: &Value) -> Result<(), Error> {
        self.event(body)?;
        self.stop.get_or_insert_default();
        Ok(())
    }

    fn state(&self) -> State {
        if self.stop.is_some() { State::Complete } else { State::Incomplete }
    }

    fn readable_reasoning(&self) -> &str {
        &self.readable_reasoning
    }

    fn call_bytes(&self) -> usize {
        self.calls.iter().map(|partial| partial.call.arguments.len()).sum()
    }

    fn reply(&mut self, model: &Model) -> Reply {
        let Partial { text, calls, thought, inline_thought, details, stop, usage, .. } =
            mem::take(self);
        let mut kept = Value::Null;
        if let Some((name, thought)) = thought {
            kept["fields"][name] = thought.into();
        }
        if !inline_thought.is_empty() {
            kept["inline"] = inline_thought.into();
        }
        let signed = details.iter().any(|detail| is_claudes(detail, model));
        if !details.is_empty() {
            kept["fields"]["reasoning_details"] = details.into();
        }
        if calls.iter().any(|partial| !partial.extra_content.is_null()) {
            kept["calls"] = calls.iter().map(|partial| partial.extra_content.clone()).collect();
        }
        let reasoning = if kept.is_null() { None } else { reasoning(kept, signed) };
        let calls = calls.into_iter().map(|partial| partial.call).collect();
        Reply {
            message: Assistant { text, calls, reasoning },
            stop: stop.unwrap_or_default(),
            usage,
        }
    }
}

impl Partial {
    /// Servers omit, reuse and repeat both `index` and `id`, so a fragment continues
    /// the latest call that it does not contradict.
    fn add_call(&mut self, fragment: &Value, streamed: bool) {
        let (index, id) = (fragment["index"].as_u64(), text(&fragment["id"]));
        let name = text(&fragment["function"]["name"]);
        let more = arguments(&fragment["function"]["arguments"]);
        let continued = self.calls.iter().rposition(|known| {
            (index.is_none() || index == known.index)
                && (id.is_empty() || known.call.id.is_empty() || id == known.call.id)
        });
        // Without ids, only a name and a fresh `{` after whole arguments mark the next call.
        let restarts = |known: &PartialCall| {
            !name.is_empty() && more.starts_with('{') && known.call.parse_arguments().is_ok()
        };
        // But with the same id and the same arguments, it is a repeat, and must not run twice.
        let repeats = |known: &PartialCall| {
            restarts(known)
                && !id.is_empty()
                && known.call.name == name
                && known.call.arguments == more
        };
        if streamed && continued.is_some_and(|position| repeats(&self.calls[position])) {
            return;
        }
        let continued = continued.filter(|&position| streamed && !restarts(&self.calls[position]));
        let position = continued.unwrap_or_else(|| {
            self.calls.push(PartialCall { index, ..Default::default() });
            self.calls.len() - 1
        });
        let partial = &mut self.calls[position];
        for (field, value) in [(&mut partial.call.id, id), (&mut partial.call.name, name)] {
            if field.is_empty() {
                field.push_str(value);
            }
        }
        partial.call.arguments.push_str(&more);
        if !fragment["extra_content"].is_null() {
            partial.extra_content = fragment["extra_content"].clone();
        }
    }

    fn add_reasoning(&mut self, delta: &Value) {
        self.readable_reasoning.push_str(&readable_reasoning(delta));
        for name in REASONING_FIELDS {
            match (&mut self.thought, delta[name].as_str()) {
                (_, None) => {}
                (Some((known, thought)), Some(more)) if *known == name => thought.push_str(more),
                (Some((_, thought)), Some(more)) if !thought.is_empty() || more.is_empty() => {}
                (_, Some(more)) => self.thought = Some((name, more.into())),
            }
        }
        // OpenRouter streams a signed block in pieces, and wants it back in one.
        for piece in list(&delta["reasoning_details"]) {
            let Some(fields) = piece.as_object() else { continue };
            let same = |block: &&mut Value| {
                block["type"] == piece["type"] && block["index"] == piece["index"]
            };
            match self.details.iter_mut().rfind(same) {
                Some(block) if piece["type"] != "reasoning.encrypted" => {
                    for (key, value) in fields {
                        if key == "text" || key == "summary" {
                            append(&mut block[key], text(value));
                        } else if !value.is_null() && value != "" {
                            block[key] = value.clone();
                        }
                    }
                }
                _ => self.details.push(piece.clone()),
            }
        }
    }
}

/// A server may send the same words in several fields.
fn readable_reasoning(delta: &Value) -> String {
    let mut plain = REASONING_FIELDS.iter().map(|name| text(&delta[name]));
    if let Some(thought) = plain.find(|thought| !thought.is_empty()) {
        return thought.into();
    }
    let details = list(&delta["reasoning_details"]).iter();
    details.flat_map(|detail| [text(&detail["text"]), text(&detail["summary"])]).collect()
}

/// Whether this piece of `reasoning_details` may carry Claude's signature.
fn is_claudes(detail: &Value, model: &Model) -> bool {
    let has_signature = !text(&detail["signature"]).is_empty() || !text(&detail["data"]).is_empty();
    match text(&detail["format"]) {
        "" | "unknown" => has_signature && model.may_be_claude(),
        format => format.starts_with("anthropic"),
    }
}

fn read_usage(usage: &Value) -> Option<Usage> {
    let cached = count(&usage["prompt_tokens_details"]["cached_tokens"]);
    Some(Usage {
        input: usage["prompt_tokens"].as_u64()?,
        cached: cached
            .max(count(&usage["prompt_cache_hit_tokens"]))
            .max(count(&usage["cached_tokens"])),
        output: count(&usage["completion_tokens"]),
        reasoning: count(&usage["completion_tokens_details"]["reasoning_tokens"]),
    })
}
