//! Each failure has a kind, the server's own words, and something to do about it.

use harness_llm::Error;
use harness_llm::ErrorKind::{self, *};
use serde_json::{Value, json};

use crate::server::{self, Answer, KEY, ok, provider_at, status};
use crate::support::*;

/// The error that an answer causes, and whether it would be retried.
fn failure(provider: &str, answer: Answer) -> (Error, bool) {
    let server = server::Server::start(vec![answer]);
    let (error, wait) = first_failure(&*server.provider_with(&[("LLM_PROVIDER", provider)]));
    (error, wait.is_some())
}

fn sorted(code: u16, body: &Value) -> (ErrorKind, bool) {
    let (error, retried) = failure("openai", status(code, "", &body.to_string()));
    (error.kind, retried)
}

fn because(message: &str) -> Value {
    json!({ "error": { "message": message } })
}

#[test]
fn a_status_decides_the_kind_and_whether_to_retry() {
    for (codes, expected) in [
        (&[401, 402, 403][..], (Authentication, false)),
        (&[301, 404, 405], (Settings, false)),
        (&[429], (RateLimit, true)),
        (&[413], (Overflow, false)),
        (&[400, 422, 501], (Server, false)),
        (&[408, 409, 500, 502, 503, 529], (Server, true)),
    ] {
        for &code in codes {
            assert_eq!(sorted(code, &because("no")), expected, "HTTP {code}");
        }
    }
}

#[test]
fn an_overflow_is_known_by_any_servers_wording_and_never_retried() {
    for (code, message) in [
        (400, "context_length_exceeded"),
        (400, "Your input exceeds the context window of this model"),
        (400, "Input tokens exceed the configured limit of 272000 tokens"),
        (400, "prompt is too long: 210000 tokens > 200000 maximum"),
        (400, "input length and max_tokens exceed context limit"),
        (400, "This model's Maximum Context Length is 4096 tokens"),
        (400, "The input token count (9) exceeds the maximum"),
        (400, "Please reduce the length of the messages"),
        (400, "This model's maximum prompt length is 131072"),
        (400, "Your request exceeded model token limit"),
        (400, "Prompt too long"),
        (400, "Prompt exceeds max length"),
        (400, "Range of input length should be [1, 98304]"),
        (400, "Input is too long for requested model."),
        (400, "Input length 131393 exceeds the maximum allowed input length of 131040 tokens."),
        (400, "prompt token count of 140000 exceeds the limit of 128000"),
        (500, "the request exceeds the available context size"),
        (200, "Context size has been exceeded"),
    ] {
        assert_eq!(sorted(code, &because(message)), (Overflow, false), "{message}");
    }
}

#[test]
fn a_cap_on_tokens_a_minute_is_not_an_overflow_and_is_not_resent() {
    let message = "Request too large on tokens per minute (TPM): reduce the length of the messages";
    let body = json!({ "error": { "message": message, "code": "rate_limit_exceeded" } });
    let (error, retried) = failure("openai", status(413, "", &body.to_string()));
    assert_eq!((error.kind, retried), (RateLimit, false));
    assert!(error.cause.contains(message));
}

#[test]
fn an_account_without_credit_is_not_retried_whatever_the_status() {
    let quota = json!({ "error": { "message": "over quota", "code": "insufficient_quota" } });
    assert_eq!(sorted(429, &quota), (Authentication, false));
    assert_eq!(sorted(400, &because("Your credit balance is too low")), (Authentication, false));
}

#[test]
fn a_cap_that_outlasts_any_retry_is_not_retried_whatever_wait_is_named() {
    let daily = json!([{ "quotaId": "GenerateRequestsPerDayPerProject" }, { "retryDelay": "3s" }]);
    for (code, error) in [
        (429, json!({ "details": { "error_code": "enforced_spend_limit_reached" } })),
        (400, json!({ "message": "You have reached your specified API usage limits." })),
        (200, json!({ "code": "project_spend_limit_exceeded" })),
        (429, json!({ "type": "usage_limit_reached" })),
        (429, json!({ "details": daily })),
    ] {
        let body = json!({ "error": error }).to_string();
        let (error, retried) = failure("openai", status(code, "retry-after: 0\r\n", &body));
        assert!(!retried && error.remedy.contains("the account's cap"), "{error}");
    }
}

#[test]
fn the_servers_sentence_is_found_in_every_shape_of_error() {
    for body in [
        because("the reason"),
        json!({ "type": "error", "error": { "type": "x", "message": "the reason" } }),
        json!({ "error": { "message": "Provider error", "metadata": { "raw": "the reason" } } }),
        json!([because("the reason")]),
        json!({ "object": "error", "message": "the reason" }),
        json!({ "error": "the reason" }),
        json!({ "detail": "the reason" }),
    ] {
        let (error, _) = failure("openai", status(400, "", &body.to_string()));
        assert!(error.cause.ends_with("HTTP 400: the reason"), "{body}: {error}");
    }
}

#[test]
fn an_error_is_one_short_line_without_control_characters() {
    let page = format!("<html>\r\n\u{1b}[2JBad gateway\n{}", "words ".repeat(50_000));
    let line = failure("openai", status(502, "", &page)).0.to_string();
    assert!(line.contains("Bad gateway") && line.len() < 800, "{line}");
    assert!(!line.contains(char::is_control), "{line:?}");
}

#[test]
fn an_error_inside_a_200_is_sorted_like_any_other() {
    let named = |name: &str| json!({ "type": "error", "error": { "type": name, "message": "m" } });
    let half = delta(json!({ "content": "Half" }));
    let failed = json!({ "type": "response.failed",
                         "response": { "error": { "code": "context_length_exceeded" } } });
    let flat = json!({ "type": "error", "code": "rate_limit_exceeded", "message": "m" });
    for (provider, body, expected) in [
        ("anthropic", sse(&[named("overloaded_error")]), (Server, true)),
        ("anthropic", sse(&[named("rate_limit_error")]), (RateLimit, true)),
        ("anthropic", sse(&[named("invalid_request_error")]), (Server, false)),
        ("anthropic", sse(&[named("permission_error")]), (Authentication, false)),
        ("anthropic", sse(&[named("billing_error")]), (Authentication, false)),
        ("anthropic", sse(&[named("not_found_error")]), (Settings, false)),
        ("responses", sse(&[named("data_residency_mismatch")]), (Server, false)),
        ("responses", sse(&[named("invalid_encrypted_content")]), (Server, false)),
        ("anthropic", named("authentication_error").to_string(), (Authentication, false)),
        ("openai", sse(&[half.clone(), json!({ "error": { "code": 429 } })]), (RateLimit, true)),
        ("openai", sse(&[half, json!({ "x_groq": { "error": "over capacity" } })]), (Server, true)),
        ("openai", "error: {\"code\":400}\n\ndata: [DONE]\n\n".into(), (Server, false)),
        ("openai", json!({ "error": "Unexpected endpoint" }).to_string(), (Settings, false)),
        ("openai", "<!doctype html><title>Welcome</title>".into(), (Settings, false)),
        ("responses", sse(&[failed]), (Overflow, false)),
        ("responses", sse(&[flat]), (RateLimit, true)),
    ] {
        let (error, retried) = failure(provider, ok(&body));
        assert_eq!((error.kind, retried), expected, "{body}: {error}");
    }
}

#[test]
fn a_wrong_key_or_url_names_the_url_and_the_setting_to_change() {
    for (code, setting) in [(401, "LLM_API_KEY"), (402, "LLM_API_KEY"), (404, "LLM_BASE_URL")] {
        let line = failure("openai", status(code, "", "")).0.to_string();
        assert!(line.contains("/v1/chat/completions") && line.contains(setting), "{line}");
    }
}

#[test]
fn a_refused_connection_names_the_url_and_is_not_retried() {
    let (url, _held) = server::closed_url();
    let (error, wait) = first_failure(&*provider_at(&url, &[]));
    assert_eq!((error.kind, wait), (Settings, None));
    assert!(error.cause.contains(&url) && error.remedy.contains("LLM_BASE_URL"), "{error}");
}

#[test]
fn a_key_that_the_server_echoes_is_in_no_error() {
    let echo = because(&format!("Incorrect key: {KEY}.")).to_string();
    let mut answers = vec![status(401, "", &echo), status(500, "", &echo), ok(&echo)];
    answers.push(ok(&format!("data: not JSON {KEY}\n\n")));
    // The key stands where a long message is cut.
    answers.extend([580, 590].map(|at| status(400, "", &format!("{} {KEY}", "x".repeat(at)))));
    for answer in answers {
        let (error, _) = failure("openai", answer);
        assert!(!format!("{error} {error:?}").contains(&KEY[..9]), "{error:?}");
    }
}

#[test]
fn credentials_in_the_url_are_in_no_error_and_no_model() {
    let echo = status(404, "", "Cannot POST /v1/chat/completions?key=query-secret");
    let server = server::Server::start(vec![echo]);
    let url = server.url.replace("//", "//me:password-secret@") + "/v1?key=query-secret";
    let provider = provider_at(&url, &[]);
    let shown = format!("{:?} {:?}", first_failure(&*provider), provider.model());
    assert!(shown.contains("Cannot POST") && !shown.contains("secret"), "{shown}");
}

#[test]
fn a_400_names_the_setting_that_is_at_fault() {
    for (message, kind, setting) in [
        ("API key not valid. Please pass a valid API key.", Authentication, "LLM_API_KEY"),
        ("Incorrect API key provided", Authentication, "LLM_API_KEY"),
        ("'max_tokens' is too large: the context length is 8192", Overflow, "LLM_MAX_TOKENS"),
        ("anthropic-workspace-id is required with this key", Settings, "LLM_HEADERS"),
        ("Request is missing x-opencode-session", Server, "LLM_HEADERS"),
        ("Unsupported parameter: 'reasoning.effort'", Server, "LLM_EFFORT"),
    ] {
        let (error, _) = failure("openai", status(400, "", &because(message).to_string()));
        assert_eq!(error.kind, kind, "{message}");
        assert!(error.remedy.contains(setting), "{error}");
        assert!(!error.remedy.contains("LLM_BASE_URL"), "{error}");
    }
}

#[test]
fn a_long_explanation_without_spaces_is_cut_and_not_dropped_and_shows_no_part_of_the_key() {
    let start = "错".repeat(198);
    let message = format!("{start}{KEY}{}", "误".repeat(100));
    let (error, _) = failure("openai", status(400, "", &because(&message).to_string()));
    assert!(error.cause.ends_with(&format!("{start}...")), "{error}");
}
