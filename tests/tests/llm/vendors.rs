//! What one vendor or another needs, from their manuals. None of them was called.

use harness_llm::ErrorKind::*;
use harness_llm::Protocol::{self, Chat, Messages, Responses};
use harness_llm::{Cancel, Decoder, Encoding, Message, Model, Progress, Request};
use serde_json::{Value, json};

use crate::server::{Server, ok, status};
use crate::support::*;

#[test]
fn an_error_is_sorted_by_its_code_before_its_status_and_its_words() {
    let error = |code: &str, words: &str| {
        json!({ "error": { "code": code, "message": words } }).to_string()
    };
    let minimax = |code| {
        json!({ "choices": null, "base_resp": { "status_code": code, "status_msg": "x" } })
            .to_string()
    };
    for (http, body, expected) in [
        (429, error("1113", "rate limit"), (Authentication, false)),
        (429, error("1308", "已达到使用上限"), (RateLimit, false)),
        (400, error("1302", "context length"), (RateLimit, true)),
        (400, error("1261", "x"), (Overflow, false)),
        (400, error("Arrearage", "x"), (Authentication, false)),
        (429, error("insufficient_quota", "See /error-code#token-limit"), (RateLimit, true)),
        (429, error("insufficient_quota", "Free allocated quota exceeded"), (RateLimit, false)),
        (429, error("insufficient_quota", "Check your plan"), (Authentication, false)),
        (400, r#"{"message":"\u4e0a\u4e0b\u6587\u8fc7\u957f"}"#.into(), (Overflow, false)),
        (200, minimax(1008), (Authentication, false)),
        (200, minimax(1002), (RateLimit, true)),
    ] {
        let (error, wait) =
            first_failure(&*Server::start(vec![status(http, "", &body)]).provider());
        assert_eq!((error.kind, wait.is_some()), expected, "{body}");
        assert!(!error.remedy.contains("LLM_MODEL"), "{error}");
    }
    let filtered = Server::start(vec![status(400, "", &error("1301", "x"))]);
    assert!(first_failure(&*filtered.provider()).0.is_refusal());
}

#[test]
fn the_waits_for_a_limit_that_names_none_start_at_a_second_and_double() {
    let mut total = 0.0;
    // The earlier retries name a wait of 0, so that the test need not sit through them.
    for earlier in 0..=4 {
        let quick = vec![status(429, "retry-after: 0\r\n", ""); earlier];
        let server = Server::start([quick, vec![status(429, "", "")]].concat());
        let cancel = Cancel::default();
        let _ = ask(&*server.provider(), &cancel, &mut |progress| {
            if let Progress::Retry { wait, .. } = progress
                && !wait.is_zero()
            {
                total += wait.as_secs_f64();
                cancel.cancel();
            }
        });
    }
    assert!((31.0 * 0.75..=31.0).contains(&total), "{total}");
}

fn named(protocol: Protocol, name: &str, variables_set: &[(&str, &str)]) -> Model {
    let settings = choose(&variables(variables_set), &variables(&[])).unwrap();
    let encoding = settings.provider().model().encoding.clone();
    Model { name: name.into(), encoding, ..model(protocol) }
}

fn body(model: &Model) -> Value {
    let history = [user("go"), assistant("", &[call("a", "ls", "{}")]), result("a", "x")];
    serde_json::from_str(Request::new(model, "", &[tool("ls")], &history).body()).unwrap()
}

#[test]
fn llm_body_is_merged_on_every_protocol_and_is_stored_with_the_model() {
    let extra = r#"{"thinking": {"type": "disabled"}, "stream_options": {"x": 1}, "store": null}"#;
    for protocol in [Chat, Messages, Responses] {
        let model = named(protocol, "m", &[("LLM_BODY", extra)]);
        let sent = body(&model);
        assert_eq!(sent["thinking"]["type"], "disabled");
        assert_eq!(sent["stream_options"]["include_usage"] == true, protocol == Chat);
        assert!(sent.get("store").is_none());
        assert_eq!(body(&serde_json::from_value(json!(model)).unwrap()), sent);
    }
    for wrong in ["[1]", "{", r#"{"messages": []}"#] {
        let error = choose(&variables(&[("LLM_BODY", wrong)]), &variables(&[])).err().unwrap();
        assert!(error.cause.contains("LLM_BODY"), "{error}");
    }
}

#[test]
fn each_vendor_gets_what_it_needs_and_an_old_encoding_stays_as_it_was() {
    let claude = named(Messages, "claude-opus-5", &[("LLM_EFFORT", "xhigh")]);
    let routed = Model {
        base_url: "https://openrouter.ai/api/v1".into(),
        ..named(Chat, "anthropic/claude-opus-5", &[])
    };
    for (model, place, new, old) in [
        (&claude, "/max_tokens", json!(64_000), Some(json!(16_384))),
        (&claude, "/thinking/display", json!("summarized"), None),
        (&claude, "/tools/0/eager_input_streaming", json!(true), None),
        (&routed, "/cache_control/type", json!("ephemeral"), None),
        (&named(Chat, "kimi-k3", &[]), "/messages/1/reasoning_content", json!(""), None),
    ] {
        assert_eq!(body(model).pointer(place), Some(&new), "{place}");
        let encoding: Encoding =
            serde_json::from_value(json!({ "encoding": 1, "effort": "xhigh" })).unwrap();
        assert_eq!(
            body(&Model { encoding, ..model.clone() }).pointer(place),
            old.as_ref(),
            "{place}"
        );
    }
}

#[test]
fn claudes_silence_is_a_reply_and_kimis_cached_tokens_are_counted() {
    let server = Server::start(vec![ok(r#"{"content": [], "stop_reason": "end_turn"}"#)]);
    let claude =
        server.provider_with(&[("LLM_PROVIDER", "anthropic"), ("LLM_MODEL", "claude-opus-5")]);
    assert!(ask(&*claude, &Cancel::default(), &mut |_| {}).unwrap().message.is_empty());

    let usage = json!({ "usage": { "prompt_tokens": 50, "cached_tokens": 45 } });
    let reply =
        decode(Chat, sse(&[delta(json!({ "content": "Hi" })), finish("stop"), usage])).unwrap();
    assert_eq!(reply.usage.unwrap().cached, 45);
}

#[test]
fn a_phase_outlives_the_signed_reasoning_beside_it() {
    let output = json!([
        { "type": "reasoning", "id": "r", "encrypted_content": "SIG" },
        { "type": "message", "id": "m", "phase": "commentary", "content": [{ "text": "Hi" }] },
    ]);
    let reply = decode(Responses, json!({ "status": "completed", "output": output }).to_string());
    let mut said = Message::Assistant(reply.unwrap().message);
    said.drop_signed_reasoning();
    let back = sent(&model(Responses), &[user("go"), said]);
    assert_eq!(
        back[1],
        json!({ "type": "message", "phase": "commentary", "content": [{ "text": "Hi" }] })
    );
}

#[test]
fn a_call_that_streams_is_seen_to_grow() {
    let piece =
        |text| delta(json!({ "tool_calls": [{ "index": 0, "function": { "arguments": text } }] }));
    let (mut decoder, mut sizes) = (Decoder::new(&model(Chat)), Vec::new());
    let mut watch = |progress: Progress| {
        if let Progress::Call { bytes } = progress {
            sizes.push(bytes);
        }
    };
    decoder.feed(sse(&[piece("{\"a\""), piece(":1}")]).as_bytes(), &mut watch).unwrap();
    assert_eq!(sizes, [4, 7]);
}
