//! URLs, headers, connections and silence.

use std::thread;

use harness_llm::ErrorKind;
use serde_json::json;

use crate::server::{Answer, KEY, Received, Server, ok, provider_at, status, unfinished};
use crate::support::*;

fn request_with(path: &str, settings: &[(&str, &str)]) -> Received {
    let server = Server::start(Vec::new());
    first_failure(&*provider_at(&format!("{}{path}", server.url), settings));
    server.request()
}

#[test]
fn a_base_url_works_in_every_form_that_people_write() {
    for (provider, base, path) in [
        ("openai", "", "/v1/chat/completions"),
        ("openai", "/v1//", "/v1/chat/completions"),
        ("openai", "/api/paas/v4", "/api/paas/v4/chat/completions"),
        ("openai", "/v1/chat/completions/", "/v1/chat/completions"),
        ("openai", "/d/?api-version=1", "/d/chat/completions?api-version=1"),
        ("responses", "/", "/v1/responses"),
        ("responses", "/v1", "/v1/responses"),
        ("anthropic", "", "/v1/messages"),
        ("anthropic", "/v1", "/v1/messages"),
        ("anthropic", "/anthropic", "/anthropic/v1/messages"),
    ] {
        let request = request_with(base, &[("LLM_PROVIDER", provider)]);
        assert_eq!(request.target, format!("POST {path}"), "{provider} {base}");
    }
}

#[test]
fn the_key_travels_in_the_protocols_own_header_and_only_if_there_is_one() {
    let bearer = format!("Bearer {KEY}");
    for (provider, key, expected) in [
        ("openai", KEY, [Some(bearer.as_str()), None, None]),
        ("responses", &format!(" {KEY}\n"), [Some(bearer.as_str()), None, None]),
        ("anthropic", KEY, [None, Some(KEY), Some("2023-06-01")]),
        ("openai", "", [None, None, None]),
    ] {
        let request = request_with("", &[("LLM_PROVIDER", provider), ("LLM_API_KEY", key)]);
        let header = |name: &str| request.headers.get(name).map(String::as_str);
        assert_eq!(["authorization", "x-api-key", "anthropic-version"].map(header), expected);
        assert_eq!(header("content-type"), Some("application/json"));
    }
}

#[test]
fn a_redirect_is_reported_and_the_key_does_not_follow_it() {
    let elsewhere = Server::start(Vec::new());
    for code in [302, 307] {
        let moved = status(code, &format!("location: {}/v2\r\n", elsewhere.url), "");
        let provider = Server::start(vec![moved]).provider_with(&[("LLM_PROVIDER", "anthropic")]);
        let (error, _) = first_failure(&*provider);
        assert!(error.cause.ends_with(&format!("redirected to {}/v2", elsewhere.url)), "{error}");
    }
    assert_eq!(elsewhere.requests().len(), 0);
}

fn plain(text: &str) -> Answer {
    ok(&json!({ "choices": [{ "message": { "content": text } }] }).to_string())
}

#[test]
fn a_stream_and_a_plain_reply_are_both_accepted_whichever_was_asked_for() {
    for (setting, asked) in [("1", "\"stream\":true"), ("0", "\"stream\":false")] {
        let server = Server::start(vec![plain("one"), ok(&saying("two"))]);
        let provider = server.provider_with(&[("LLM_STREAM", setting)]);
        assert_eq!([(); 2].map(|()| answer_of(&*provider).unwrap()), ["one", "two"]);
        assert!(server.request().body.contains(asked));
    }
}

#[test]
fn replies_and_errors_share_one_connection() {
    let busy = status(429, "retry-after: 0\r\n", "slow down");
    let server = Server::start(vec![plain("one"), busy, plain("two")]);
    let provider = server.provider();
    assert_eq!([(); 2].map(|()| answer_of(&*provider).unwrap()), ["one", "two"]);
    let connections: Vec<usize> = server.requests().iter().map(|seen| seen.connection).collect();
    assert_eq!(connections, [0, 0, 0]);
}

#[test]
fn a_finished_stream_leaves_its_connection_for_the_next_request() {
    let server = Server::start(vec![Answer::Keep(unfinished(&saying("hi")) + "0\r\n\r\n"); 20]);
    let provider = server.provider();
    for _ in 0..20 {
        assert_eq!(answer_of(&*provider).unwrap(), "hi");
    }
    // The end of a body is awaited only briefly, so a busy machine may lose a connection.
    assert!(server.requests()[19].connection < 5);
}

#[test]
fn a_kept_connection_that_the_server_closed_is_replaced() {
    let Answer::Keep(first) = plain("one") else { unreachable!() };
    let provider = Server::start(vec![Answer::Close(first), plain("two")]).provider();
    assert_eq!([(); 2].map(|()| answer_of(&*provider).unwrap()), ["one", "two"]);
}

#[test]
fn a_whole_reply_counts_even_if_its_body_never_ends_or_breaks_off() {
    let without_done = sse(&[delta(json!({ "content": "hi" })), finish("stop")]);
    for answer in
        [Answer::Hold(unfinished(&saying("hi"))), Answer::Close(unfinished(&without_done))]
    {
        assert_eq!(answer_of(&*Server::start(vec![answer]).provider()).unwrap(), "hi");
    }
}

#[test]
fn silence_before_or_within_a_reply_ends_at_the_timeout() {
    thread::scope(|scope| {
        for start in [String::new(), unfinished(&sse(&[delta(json!({ "content": "Half" }))]))] {
            scope.spawn(|| {
                let server = Server::start(vec![Answer::Hold(start)]);
                let (error, _) = first_failure(&*server.provider_with(&[("LLM_TIMEOUT_S", "1")]));
                assert_eq!(error.kind, ErrorKind::CutStream);
                assert!(error.remedy.contains("LLM_TIMEOUT_S"), "{error}");
            });
        }
    });
}

/// Proxies are read from the process's own environment, so this takes a chapter.
#[test]
fn a_loopback_server_is_reached_without_the_proxy() {
    for chapter in tests::only(1) {
        let (scene, proxy) = (chapter.scene(), Server::start(Vec::new()));
        scene.script([tests::say("Hello.")]);
        scene.launch(&["hi"]).env("ALL_PROXY", &proxy.url).run().success();
        assert_eq!(proxy.requests().len(), 0);
    }
}
