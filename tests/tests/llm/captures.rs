//! What a real llama.cpp server sent, replayed over HTTP.

use std::fs;
use std::path::PathBuf;

use harness_llm::{Cancel, ErrorKind, Protocol, Provider, Reply, Stop, Usage};
use serde_json::json;

use crate::server::{Server, status};
use crate::support::*;

pub fn folder(protocol: Protocol) -> PathBuf {
    fixture("llama-cpp").join(format!("{protocol:?}").to_lowercase())
}

fn replaying(protocol: Protocol, code: u16, file: &str) -> Box<dyn Provider> {
    let body = fs::read_to_string(folder(protocol).join(file)).expect("the capture exists");
    let name = json!(protocol);
    let name = name.as_str().expect("a protocol is logged by name");
    Server::start(vec![status(code, "", &body)]).provider_with(&[("LLM_PROVIDER", name)])
}

/// One capture on each protocol, streamed and plain.
fn replies(name: &str) -> Vec<(Protocol, Reply)> {
    let mut replies = Vec::new();
    for protocol in PROTOCOLS {
        for form in ["stream.sse", "plain.json"] {
            let provider = replaying(protocol, 200, &format!("{name}-{form}"));
            let reply = ask(&*provider, &Cancel::default(), &mut |_| {});
            replies.push((protocol, reply.expect("the capture is a whole reply")));
        }
    }
    replies
}

#[test]
fn text_reads_the_same_on_every_protocol() {
    for (name, text) in
        [("text", "The capital of France is Paris."), ("after-tool", "The command printed: hello")]
    {
        for (protocol, Reply { message, stop, .. }) in replies(name) {
            let read = (message.text.as_str(), message.calls.len(), stop);
            assert_eq!(read, (text, 0, Stop::Finished), "{protocol:?}");
        }
    }
}

#[test]
fn a_call_and_its_usage_read_the_same_on_every_protocol() {
    for (protocol, reply) in replies("tool-call") {
        let [call] = &reply.message.calls[..] else { panic!("{protocol:?}: {reply:?}") };
        assert_eq!(call.name, "bash");
        assert_eq!(json!(call.parse_arguments().unwrap()), json!({ "command": "echo hello" }));
        assert!(call.id.len() >= 32, "the server's id was lost: {call:?}");
        let Usage { input, cached, output, .. } = reply.usage.unwrap();
        assert_eq!((input, output), (329, 28), "{protocol:?}");
        assert!((1..input).contains(&cached), "{protocol:?}: {cached}");
    }
}

#[test]
fn a_reply_cut_by_the_cap_is_marked_wherever_the_server_admits_it() {
    for (protocol, reply) in replies("truncated") {
        assert_eq!(reply.message.text, "The capital of");
        // On Responses, llama.cpp says `completed` regardless.
        assert_eq!(reply.stop == Stop::MaxTokens, protocol != Protocol::Responses);
    }
}

#[test]
fn a_call_cut_by_the_cap_is_never_repaired_into_a_command() {
    for (protocol, reply) in replies("truncated-tool-call") {
        let arguments = reply.message.calls[0].parse_arguments().unwrap_or_default();
        assert!(arguments.is_empty(), "{protocol:?}: {arguments:?}");
    }
}

#[test]
fn errors_are_sorted_and_keep_the_servers_sentence() {
    for protocol in PROTOCOLS {
        let (error, wait) = first_failure(&*replaying(protocol, 400, "overflow.json"));
        assert_eq!((error.kind, wait), (ErrorKind::Overflow, None));
        assert!(error.cause.contains("(8220 tokens) exceeds the available context size"));

        let (error, _) = first_failure(&*replaying(protocol, 500, "malformed-json.json"));
        assert_eq!(error.kind, ErrorKind::Server);
        assert!(error.cause.contains("parse error"), "{error}");
    }
}
