//! The bodies in docs/protocols.md are those that `harness_llm` writes and reads.
//!
//! They all tell one story: asked which files are here, the model calls `ls`.

use std::path::Path;

use harness_llm::{Assistant, Decoder, Message, Model, Protocol, Request, ToolCall, ToolSpec};
use tests::{Value, json, root};

use crate::assert_none;
use crate::page::{Fence, Page, every_page};

const PROTOCOLS: [(&str, Protocol); 3] = [
    ("chat", Protocol::Chat),
    ("messages", Protocol::Messages),
    ("responses", Protocol::Responses),
];

fn model(protocol: Protocol) -> Model {
    let (base_url, name) = ("http://localhost/v1".into(), "some-model".into());
    Model {
        protocol,
        base_url,
        name,
        stream: false,
        max_tokens: None,
        encoding: Default::default(),
    }
}

fn call() -> ToolCall {
    ToolCall { id: "call_1".into(), name: "bash".into(), arguments: r#"{"command":"ls"}"#.into() }
}

fn encoded(model: &Model) -> Value {
    let tools = [ToolSpec {
        name: "bash".into(),
        description: "Runs a command.".into(),
        parameters: json!({ "type": "object", "properties": { "command": { "type": "string" } } }),
    }];
    let messages = [
        Message::User("Which files are here?".into()),
        Message::Assistant(Assistant { calls: vec![call()], ..Assistant::default() }),
        Message::ToolResult { call_id: call().id, text: "todo.txt".into(), is_error: false },
    ];
    serde_json::from_str(Request::new(model, "Be brief.", &tools, &messages).body()).unwrap()
}

fn decoded(model: &Model, response: &str) -> Result<Vec<ToolCall>, harness_llm::Error> {
    let mut decoder = Decoder::new(model);
    decoder.feed(response.as_bytes(), &mut |_| {})?;
    Ok(decoder.finish(&mut |_| {})?.message.calls)
}

fn mismatch(fence: &Fence) -> Option<String> {
    let (kind, name) = fence.marker.split_once(' ')?;
    if kind != "body" && kind != "reply" {
        return None;
    }
    let Some((_, protocol)) = PROTOCOLS.iter().find(|(known, _)| *known == name) else {
        return Some("the protocols are chat, messages and responses".into());
    };
    let (model, shown) = (model(*protocol), fence.lines.join("\n") + "\n\n");
    if kind == "body" {
        let real = encoded(&model);
        let is_real = serde_json::from_str(&shown).is_ok_and(|shown: Value| shown == real);
        return (!is_real).then(|| format!("harness_llm writes:\n{real:#}"));
    }
    match decoded(&model, &shown) {
        Ok(calls) if calls == [call()] => None,
        other => Some(format!("harness_llm reads this as {other:?}, and not as {:?}", call())),
    }
}

fn faults(page: &Page) -> Vec<String> {
    let fault = |fence: &Fence| Some(page.fault(fence.span.start + 1, &mismatch(fence)?));
    page.fences.iter().filter_map(fault).collect()
}

#[test]
fn every_body_and_reply_in_a_page_agrees_with_harness_llm() {
    assert_none(every_page().iter().flat_map(faults));
}

#[test]
fn the_page_shows_each_protocol_and_the_check_catches_a_change_to_any_of_its_fences() {
    let page = Page::read(&root().join("docs/protocols.md"));
    let count = |marker: String| page.fences.iter().filter(|fence| fence.marker == marker).count();
    for (name, _) in PROTOCOLS {
        assert_eq!(
            (count(format!("body {name}")), count(format!("reply {name}"))),
            (1, 2),
            "{name}"
        );
    }
    let changed = Page::parse(Path::new("README.md"), &page.text.replace("call_1", "call_2"));
    assert_eq!(faults(&changed).len(), page.fences.len());
}
