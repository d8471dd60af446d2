//! A provider's refusal: known as one, and explained.

use harness_llm::Protocol::{Chat, Messages, Responses};
use serde_json::json;

use crate::server::{Server, status};
use crate::support::*;

#[test]
fn a_refused_reply_is_known_on_every_protocol_and_gives_its_reason() {
    let stop = json!({ "stop_reason": "refusal",
                       "stop_details": { "category": "cyber", "explanation": "Too\nrisky." } });
    let incomplete =
        json!({ "status": "incomplete", "incomplete_details": { "reason": "content_filter" } });
    let failed = json!({ "status": "failed", "error": { "code": "bio_policy", "message": "No." } });
    for (protocol, body, reason) in [
        (Messages, sse(&[json!({ "type": "message_delta", "delta": stop })]), "cyber: Too risky."),
        (Messages, stop.to_string(), "cyber: Too risky."),
        (Chat, sse(&[finish("content_filter: RECITATION")]), "RECITATION"),
        (Responses, incomplete.to_string(), "content_filter"),
        (Responses, failed.to_string(), "No."),
    ] {
        let error = decode(protocol, &body).unwrap_err();
        assert!(error.is_refusal() && error.cause.contains(reason), "{body}: {error}");
    }
}

#[test]
fn a_refused_request_is_told_from_a_faulty_one_and_neither_is_retried() {
    for (code, error, is_refusal) in [
        (400, json!({ "code": "content_filter" }), true),
        (400, json!({ "message": "Flagged as potentially violating our usage policy." }), true),
        (400, json!({ "message": "Content Exists Risk" }), true),
        (403, json!({ "message": "Your input was flagged for violence" }), true),
        (400, json!({ "code": "invalid_prompt", "message": "input is malformed" }), false),
    ] {
        let server = Server::start(vec![status(code, "", &json!({ "error": error }).to_string())]);
        let (error, wait) = first_failure(&*server.provider());
        assert_eq!((error.is_refusal(), wait), (is_refusal, None), "{error}");
    }
}
