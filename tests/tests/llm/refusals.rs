//! A provider's refusal: known as one, explained, and not sent again.

use harness_llm::Protocol::{Chat, Messages, Responses};
use harness_llm::{check_history, withdraw_unanswered};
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

#[test]
fn withdrawing_takes_back_the_unanswered_messages_and_no_answered_one() {
    let answered = vec![user("one"), assistant("One.", &[])];
    let mut history = [answered.clone(), vec![user("two"), user("three")]].concat();
    for _ in 0..2 {
        withdraw_unanswered(&mut history);
        assert_eq!(history, answered);
    }
    let mut first = vec![user("one")];
    withdraw_unanswered(&mut first);
    assert_eq!(first, []);
}

#[test]
fn withdrawing_withholds_the_latest_results_and_then_takes_back_their_whole_turn() {
    let answered = vec![user("one"), assistant("One.", &[])];
    let mut history = answered.clone();
    history.extend([user("two"), assistant("", &[call("a", "ls", "{}")]), result("a", "read")]);
    history.push(assistant("", &[call("b", "ls", "{}"), call("c", "ls", "{}")]));
    history.extend([result("b", "REFUSED"), result("c", "REFUSED"), user("REFUSED")]);

    withdraw_unanswered(&mut history);
    history.push(user("again"));
    assert_eq!(check_history(&history), Ok(()));
    // Stored logs rebuild their requests with these words.
    let withheld = "(withheld: the provider refused the request that held this result)";
    let texts: Vec<&str> = history[4..].iter().map(|message| message.text()).collect();
    assert_eq!(texts, ["read", "", withheld, withheld, "again"]);

    withdraw_unanswered(&mut history);
    assert_eq!(history, answered);
}
