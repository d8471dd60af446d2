//! From a history to the bytes of a request.

use std::collections::HashSet;
use std::thread;

use fastrand::Rng;
use harness_llm::Protocol::{self, Chat, Messages, Responses};
use harness_llm::{Encoding, Message, Model, Request, check_history};
use serde_json::{Value, json};

use crate::support::*;

fn body(model: &Model, history: &[Message]) -> String {
    Request::new(model, "Be brief.", &[tool("ls")], history).body().into()
}

fn parsed(body: &str) -> Value {
    serde_json::from_str(body).expect("a body is JSON")
}

/// A failed call, after which the user speaks.
fn round_trip(protocol: Protocol) -> Value {
    let failed = Message::ToolResult { call_id: "a".into(), text: "denied".into(), is_error: true };
    let calls = [call("a", "ls", r#"{"p": 1}"#)];
    parsed(&body(&model(protocol), &[user("go"), assistant("Ok.", &calls), failed, user("stop")]))
}

#[test]
fn a_chat_request_has_these_fields_and_no_others() {
    let function = json!({ "name": "ls", "arguments": "{\"p\": 1}" });
    let expected = json!({
        "model": "m", "stream": true, "stream_options": { "include_usage": true },
        "tools": [{ "type": "function", "function": tool("ls") }],
        "messages": [
            { "role": "system", "content": "Be brief." },
            { "role": "user", "content": "go" },
            { "role": "assistant", "content": "Ok.",
              "tool_calls": [{ "id": "a", "type": "function", "function": function }] },
            { "role": "tool", "tool_call_id": "a", "content": "Error: denied" },
            { "role": "user", "content": "stop" },
        ],
    });
    assert_eq!(round_trip(Chat), expected);
}

#[test]
fn a_messages_request_puts_results_before_text_and_marks_two_blocks_for_the_cache() {
    let marker = json!({ "type": "ephemeral" });
    let expected = json!({
        "model": "m", "stream": true, "max_tokens": 16384,
        "system": [{ "type": "text", "text": "Be brief.", "cache_control": marker }],
        "tools": [{ "name": "ls", "description": "A tool.", "input_schema": tool("ls").parameters }],
        "messages": [
            { "role": "user", "content": [{ "type": "text", "text": "go" }] },
            { "role": "assistant", "content": [
                { "type": "text", "text": "Ok." },
                { "type": "tool_use", "id": "a", "name": "ls", "input": { "p": 1 } },
            ] },
            { "role": "user", "content": [
                { "type": "tool_result", "tool_use_id": "a", "content": "denied", "is_error": true },
                { "type": "text", "text": "stop", "cache_control": marker },
            ] },
        ],
    });
    assert_eq!(round_trip(Messages), expected);
}

#[test]
fn a_responses_request_stores_nothing_and_leaves_schemas_loose() {
    let expected = json!({
        "model": "m", "stream": true, "store": false, "instructions": "Be brief.",
        "include": ["reasoning.encrypted_content"],
        "tools": [{ "type": "function", "name": "ls", "description": "A tool.", "strict": false,
                    "parameters": tool("ls").parameters }],
        "input": [
            { "type": "message", "role": "user", "content": "go" },
            { "type": "message", "role": "assistant", "content": "Ok." },
            { "type": "function_call", "call_id": "a", "name": "ls", "arguments": "{\"p\": 1}" },
            { "type": "function_call_output", "call_id": "a", "output": "Error: denied" },
            { "type": "message", "role": "user", "content": "stop" },
        ],
    });
    assert_eq!(round_trip(Responses), expected);
}

/// What an encoding changes in a body, beside the default one. Null stands for a field removed.
fn changes(protocol: Protocol, encoding: &Encoding) -> Value {
    let history = [user("go")];
    let body = |model: Model| parsed(Request::new(&model, "", &[], &history).body());
    let before = body(model(protocol));
    let after = body(Model { encoding: encoding.clone(), ..model(protocol) });
    let names = [&before, &after].into_iter().flat_map(|body| body.as_object().unwrap().keys());
    let changed = names.filter(|&name| before[name] != after[name]);
    changed.map(|name| (name, after[name].clone())).collect()
}

#[test]
fn effort_takes_each_protocols_form_and_only_with_it_is_encrypted_reasoning_asked_for() {
    for (protocol, effort, expected) in [
        (Chat, "", json!({})),
        (Chat, "High", json!({ "reasoning_effort": "high" })),
        (Messages, "", json!({})),
        (Messages, "max", json!({ "output_config": { "effort": "max" } })),
        (Messages, "none", json!({ "thinking": { "type": "disabled" } })),
        (Responses, "", json!({ "include": null })),
        (Responses, "low", json!({ "reasoning": { "effort": "low" } })),
        (Responses, "none", json!({ "include": null, "reasoning": { "effort": "none" } })),
    ] {
        assert_eq!(changes(protocol, &latest(effort)), expected, "{protocol:?} {effort}");
    }
}

#[test]
fn the_request_of_the_readmes_example_has_the_effort() {
    let set = [("LLM_BASE_URL", "http://127.0.0.1/v1"), ("LLM_MODEL", "m"), ("LLM_EFFORT", "low")];
    let provider = choose(&variables(&set), &variables(&[])).unwrap().provider();
    let messages = [user("Hello")];
    let request = Request::new(provider.model(), "Be brief.", &[], &messages);
    assert_eq!(parsed(request.body())["reasoning_effort"], "low");
}

#[test]
fn an_encoding_is_stored_as_these_fields_and_the_default_as_none() {
    for (encoding, stored) in [
        (Encoding::default(), json!({})),
        (latest(""), json!({ "encoding": 2 })),
        (latest("low"), json!({ "encoding": 2, "effort": "low" })),
    ] {
        assert_eq!(json!(encoding), stored);
        assert_eq!(serde_json::from_value::<Encoding>(stored).unwrap(), encoding);
    }
}

#[test]
fn what_is_absent_is_left_out_and_not_sent_empty() {
    let (plain, history) = (Model { stream: false, ..model(Chat) }, [user("go")]);
    let expected = r#"{"model":"m","stream":false,"messages":[{"role":"user","content":"go"}]}"#;
    assert_eq!(Request::new(&plain, "", &[], &history).body(), expected);
    for protocol in [Messages, Responses] {
        let body = parsed(Request::new(&model(protocol), "", &[], &history).body());
        assert_eq!(["tools", "system", "instructions"].map(|name| body.get(name)), [None; 3]);
    }
}

#[test]
fn the_cap_on_output_has_the_name_that_each_server_knows() {
    for (protocol, base_url, name) in [
        (Chat, "http://localhost:11434/v1", "max_tokens"),
        (Chat, "https://api.openai.com/v1", "max_completion_tokens"),
        (Chat, "https://name.openai.azure.com/openai/v1", "max_completion_tokens"),
        (Messages, "https://api.anthropic.com", "max_tokens"),
        (Responses, "https://api.openai.com/v1", "max_output_tokens"),
    ] {
        let capped = Model { base_url: base_url.into(), max_tokens: Some(99), ..model(protocol) };
        let body = body(&capped, &[user("go")]);
        assert_eq!((&parsed(&body)[name], body.matches("_tokens").count()), (&json!(99), 1));
    }
}

#[test]
fn the_tools_come_before_the_history_which_comes_last() {
    for protocol in PROTOCOLS {
        let body = body(&model(protocol), &[user("LAST")]);
        let (before, after) = body.split_once("LAST").unwrap();
        assert!(before.contains("\"tools\":") && before.contains("Be brief."), "{body}");
        assert!(after.ends_with("}]}") && !after.contains("stream"), "{body}");
    }
}

#[test]
fn arguments_go_back_in_the_models_own_bytes() {
    let arguments = r#"{"z": 1.50, "a": 12345678901234567890123}"#;
    let history = [user("go"), assistant("", &[call("a", "ls", arguments)]), result("a", "ok")];
    assert!(body(&model(Messages), &history).contains(&format!("\"input\":{arguments}")));
    assert_eq!(
        sent(&model(Chat), &history)[1]["tool_calls"][0]["function"]["arguments"],
        arguments
    );
}

#[test]
fn a_broken_call_goes_back_in_a_form_that_servers_accept() {
    let history = |call| [user("go"), assistant("", &[call]), result("a", "no")];
    for protocol in PROTOCOLS {
        let encoded =
            |name, arguments| body(&model(protocol), &history(call("a", name, arguments)));
        for arguments in ["{\"text\":\"fn ma", "[1]", "null", "", "{}{}", r#"{"a":"\ud800"}"#] {
            assert_eq!(encoded("ls", arguments), encoded("ls", "{}"), "{arguments}");
        }
        for name in ["", "functions.ls", "run the tests", &"x".repeat(65)] {
            let broken = body(&model(protocol), &history(call("a", name, "{}")));
            assert_eq!(broken, encoded("invalid_name", "{}"), "{name}");
        }
    }
}

#[test]
fn nothing_blank_is_sent_to_a_server_that_refuses_it() {
    let calls = [call("t", "ls", "{}")];
    let history =
        [user("go"), assistant(" ", &[]), user("on"), assistant("\n", &calls), result("t", "")];
    let messages = sent(&model(Messages), &history);
    assert_eq!(messages[0]["content"][1]["text"], "on");
    let only_the_call = json!([{ "type": "tool_use", "id": "t", "name": "ls", "input": {} }]);
    assert_eq!(messages[1]["content"], only_the_call);
    assert_eq!(messages[2]["content"][0]["content"], "(no output)");
    assert_eq!(sent(&model(Chat), &history)[0]["content"], "go\n\non");
}

#[test]
fn foreign_and_repeated_ids_are_rewritten_alike_in_call_and_result_without_collisions() {
    let long = "x".repeat(70);
    let ids = ["call00002", "functions.bash:0", "a.b", "a:b", "call00003", "same", "same", &long];
    let mut history = vec![user("go")];
    for id in ids {
        history.extend([assistant("", &[call(id, "ls", "{}")]), result(id, "ok")]);
    }
    let messages = sent(&model(Messages), &history);
    let mut seen = HashSet::new();
    for pair in messages.as_array().unwrap()[1..].chunks(2) {
        let id = pair[0]["content"][0]["id"].as_str().unwrap();
        assert_eq!(pair[1]["content"][0]["tool_use_id"], id);
        assert!(id.len() <= 64 && id.chars().all(|c| c.is_ascii_alphanumeric()), "{id}");
        seen.insert(id);
    }
    assert_eq!(seen.len(), ids.len());
}

fn random_history(rng: &mut Rng) -> Vec<Message> {
    let texts = ["hi", "é \"quoted\"\n\\", "🦀\u{1b}", "}]}"];
    let pick = |rng: &mut Rng, options: &[&'static str]| options[rng.usize(..options.len())];
    let mut history = vec![user("go")];
    for _ in 0..6 {
        let calls: Vec<_> = (0..rng.usize(..3))
            .map(|_| call(pick(rng, &["a", "b.c", "call00002"]), "ls", pick(rng, &["{}", "{"])))
            .collect();
        history.push(assistant(if rng.bool() { "" } else { pick(rng, &texts) }, &calls));
        history.extend(calls.iter().map(|call| result(&call.id, pick(rng, &texts))));
        if calls.is_empty() || rng.bool() {
            history.push(user(pick(rng, &texts)));
        }
    }
    history
}

/// The bytes that a server's cache goes by. The marker moves, and is not among them.
fn cached_bytes(protocol: Protocol, history: &[Message]) -> String {
    let body = body(&model(protocol), history);
    if protocol != Messages {
        return body;
    }
    let mut body = parsed(&body.replace(r#","cache_control":{"type":"ephemeral"}"#, ""));
    let messages = body["messages"].take();
    // Sorted keys would put a message's role after its content, which is what grows.
    let messages = messages.as_array().expect("a list of messages").iter();
    json!([body, messages.map(|said| [&said["role"], &said["content"]]).collect::<Vec<_>>()])
        .to_string()
}

#[test]
fn encoding_is_pure_and_a_longer_history_extends_a_shorter_one() {
    let mut rng = Rng::with_seed(4);
    for _ in 0..25 {
        let history = random_history(&mut rng);
        assert_eq!(check_history(&history), Ok(()));
        for protocol in PROTOCOLS {
            assert_eq!(body(&model(protocol), &history), body(&model(protocol), &history.clone()));
            let longest = cached_bytes(protocol, &history);
            for length in 1..history.len() {
                let shorter = cached_bytes(protocol, &history[..length]);
                let still_open = shorter.trim_end_matches(['"', '}', ']']);
                assert!(longest.starts_with(still_open), "{shorter}\n{longest}");
            }
        }
    }
}

/// A new thread has encoded nothing, so it has nothing to reuse.
fn from_nothing(model: &Model, system: &str, history: &[Message]) -> String {
    let encode = || Request::new(model, system, &[], history).body().to_string();
    thread::scope(|scope| scope.spawn(encode).join().unwrap())
}

#[test]
fn a_body_does_not_depend_on_the_requests_encoded_before_it() {
    let mut rng = Rng::with_seed(5);
    for protocol in PROTOCOLS {
        let (mut model, mut system, mut history) = (model(protocol), "", Vec::new());
        let mut to_come = Vec::new().into_iter();
        for _ in 0..1_500 {
            let somewhere = rng.usize(..=history.len());
            match rng.u8(..20) {
                0 => history.truncate(somewhere),
                1 => history.insert(somewhere, user("put in")),
                2 => history.insert(somewhere, assistant("twice", &[call("a", "ls", "{}")])),
                3 => system = ["", "Be brief.", "Be brisk."][rng.usize(..3)],
                // Only the URL tells these apart, and only the replies show it.
                4 => model.base_url = ["http://a", "http://groq.com"][rng.usize(..2)].into(),
                5 => model.name = ["m", "deepseek-m"][rng.usize(..2)].into(),
                6 => to_come = random_history(&mut rng).into_iter(),
                _ => history.extend(to_come.by_ref().take(rng.usize(..3))),
            }
            let request = Request::new(&model, system, &[], &history);
            assert_eq!(request.body(), from_nothing(&model, system, &history));
        }
    }
}

#[test]
fn a_request_keeps_its_body_while_later_ones_are_encoded() {
    let history = [user("go"), assistant("Gone.", &[]), user("on"), assistant("On.", &[])];
    let first = Request::new(&model(Chat), "", &[], &history[..3]);
    let second = Request::new(&model(Chat), "", &[], &history);
    assert_eq!(first.body(), from_nothing(&model(Chat), "", &history[..3]));
    assert_eq!(second.body(), from_nothing(&model(Chat), "", &history));
}
