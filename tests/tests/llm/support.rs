//! Short ways to write a stream, a history and a request.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::time::Duration;

use harness_llm::{
    Assistant, Cancel, Decoder, Encoding, Error, Message, Model, Progress, Protocol, Provider,
    Reply, Request, Sources, ToolCall, ToolSpec,
};
use serde_json::{Value, json};

pub const PROTOCOLS: [Protocol; 3] = [Protocol::Chat, Protocol::Messages, Protocol::Responses];

/// Reached only when a test is about to fail.
pub const PATIENCE: Duration = Duration::from_secs(60);

pub fn fixture(path: &str) -> PathBuf {
    tests::root().join("tests/fixtures/wire").join(path)
}

pub fn variables(pairs: &[(&str, &str)]) -> BTreeMap<String, String> {
    pairs.iter().map(|(name, value)| (name.to_string(), value.to_string())).collect()
}

pub fn model(protocol: Protocol) -> Model {
    let base_url = "http://127.0.0.1/v1".into();
    Model {
        protocol,
        base_url,
        name: "m".into(),
        stream: true,
        max_tokens: None,
        encoding: Encoding::default(),
    }
}

/// The encoding that a provider has with this `LLM_EFFORT`, which may be empty.
pub fn latest(effort: &str) -> Encoding {
    let settings = choose(&variables(&[("LLM_EFFORT", effort)]), &BTreeMap::new());
    settings.expect("the effort is valid").provider().model().encoding.clone()
}

pub fn sse(events: &[Value]) -> String {
    events.iter().map(|event| format!("data: {event}\n\n")).collect()
}

pub fn delta(delta: Value) -> Value {
    json!({ "choices": [{ "delta": delta }] })
}

pub fn finish(reason: &str) -> Value {
    json!({ "choices": [{ "delta": {}, "finish_reason": reason }] })
}

/// A whole Chat Completions stream that says `text`.
pub fn saying(text: &str) -> String {
    sse(&[delta(json!({ "content": text })), finish("stop")]) + "data: [DONE]\n\n"
}

/// The reply that these reads make, and the text that was shown on the way.
pub fn decode_reads<'a>(
    protocol: Protocol,
    reads: impl IntoIterator<Item = &'a [u8]>,
) -> Result<(Reply, String), Error> {
    let (mut decoder, mut shown) = (Decoder::new(&model(protocol)), String::new());
    let mut watch = |progress: Progress| {
        if let Progress::Text(text) = progress {
            shown.push_str(text);
        }
    };
    for bytes in reads {
        decoder.feed(bytes, &mut watch)?;
    }
    Ok((decoder.finish(&mut watch)?, shown))
}

/// Decodes a body twice, whole and a byte at a time, and demands the same of both.
#[track_caller]
pub fn decode(protocol: Protocol, body: impl AsRef<[u8]>) -> Result<Reply, Error> {
    let whole = decode_reads(protocol, [body.as_ref()]);
    let bytewise = decode_reads(protocol, body.as_ref().chunks(1));
    assert_eq!(format!("{whole:?}"), format!("{bytewise:?}"));
    let (reply, shown) = whole?;
    assert_eq!(shown, reply.message.text, "what was shown is not what was said");
    Ok(reply)
}

#[track_caller]
pub fn reply(protocol: Protocol, events: &[Value]) -> Reply {
    decode(protocol, sse(events)).expect("the stream is a whole reply")
}

pub fn user(text: &str) -> Message {
    Message::User(text.into())
}

pub fn call(id: &str, name: &str, arguments: &str) -> ToolCall {
    ToolCall { id: id.into(), name: name.into(), arguments: arguments.into() }
}

pub fn assistant(text: &str, calls: &[ToolCall]) -> Message {
    Message::Assistant(Assistant { text: text.into(), calls: calls.to_vec(), reasoning: None })
}

pub fn result(id: &str, text: &str) -> Message {
    Message::ToolResult { call_id: id.into(), text: text.into(), is_error: false }
}

pub fn tool(name: &str) -> ToolSpec {
    let parameters = json!({ "type": "object", "properties": {} });
    ToolSpec { name: name.into(), description: "A tool.".into(), parameters }
}

/// The messages of a request without system prompt or tools, as they go on the wire.
pub fn sent(model: &Model, history: &[Message]) -> Value {
    let request = Request::new(&Model { encoding: latest(""), ..model.clone() }, "", &[], history);
    let mut body: Value = serde_json::from_str(request.body()).expect("a body is JSON");
    body[if model.protocol == Protocol::Responses { "input" } else { "messages" }].take()
}

/// Says "hi" to a provider.
pub fn ask(
    provider: &dyn Provider,
    cancel: &Cancel,
    watch: &mut dyn FnMut(Progress),
) -> Result<Reply, Error> {
    let history = [user("hi")];
    provider.chat(&provider.request("", &[], &history).cancelled_by(cancel), watch)
}

pub fn answer_of(provider: &dyn Provider) -> Result<String, Error> {
    ask(provider, &Cancel::default(), &mut |_| {}).map(|reply| reply.message.text)
}

/// The first attempt's error, and how long the provider meant to wait before a second.
#[track_caller]
pub fn first_failure(provider: &dyn Provider) -> (Error, Option<Duration>) {
    let (cancel, mut retried) = (Cancel::default(), None);
    let outcome = ask(provider, &cancel, &mut |progress| {
        if let Progress::Retry { error, wait } = progress {
            retried = Some((error.clone(), Some(wait)));
            cancel.cancel();
        }
    });
    retried.unwrap_or_else(|| (outcome.expect_err("the request should fail"), None))
}

pub fn choose(
    environment: &BTreeMap<String, String>,
    dotenv: &BTreeMap<String, String>,
) -> Result<harness_llm::Settings, harness_llm::Error> {
    let (environment, dotenv) = (environment.clone(), dotenv.clone());
    harness_llm::Settings::choose(&Sources { environment, dotenv, ..Sources::default() })
}
