//! Sorts the errors that servers report. They share few codes, so this goes by their words too.

use serde_json::Value;

use crate::error::one_line;
use crate::{Error, ErrorKind, retry};

const OUT_OF_CREDIT: &[&str] = &[
    "insufficient_quota",
    "insufficient balance",
    "insufficient credits",
    "credit balance",
    "credit_balance",
    "billing_error",
    "billing_required",
    "billing_not_active",
    "usage_not_included",
];

/// Caps that last for hours or until someone raises them. `PerDay` is in the id of Google's.
const CAP_REACHED: &[&str] = &[
    "spend_limit",
    "spend limit",
    "spending limit",
    "spending cap",
    "usage_limit",
    "usage limit",
    "billing_hard_limit",
    "perday",
];

const RATE_LIMITED: &[&str] = &["rate_limit", "rate limit", "too many requests", "throttling"];

/// Not every server answers a bad key with 401.
const BAD_KEY: &[&str] =
    &["authentication_error", "api key not valid", "incorrect api key", "invalid_api_key"];

/// A filter has judged what the conversation says.
const REFUSED: &[&str] = &[
    "\"content_filter\"",
    "policy_violation",
    "bio_policy",
    "cyber_policy",
    "usage policy",
    "data_inspection_failed",
    "content exists risk",
    "input was flagged",
];

/// The starts of codes that fault the request, where there is no status to say so.
const BAD_REQUEST: &[&str] = &["invalid_request", "\"invalid_", "\"unsupported_", "data_residency"];

const OVERFLOW: &[&str] = &[
    "context_length_exceeded",
    "context_window_exceeded",
    "context window",
    "context length",
    "context size",
    "context limit",
    "exceed_context_size",
    "exceed the configured limit",
    "prompt is too long",
    "prompt too long",
    "prompt exceeds max length",
    "prompt token count",
    "input is too long",
    "input token count",
    "range of input length",
    "maximum allowed input length",
    "reduce the length of the messages",
    "maximum prompt length",
    "exceeded model token limit",
    "token limit exceeded",
    "too many tokens",
    "request_too_large",
];

impl Error {
    /// Sorts an error that a server reported, by HTTP status or inside a 200.
    pub(crate) fn reported(http_status: u16, body: &str) -> Error {
        let json: Value = serde_json::from_str(body).unwrap_or_default();
        let json = json.get(0).unwrap_or(&json);
        let cause = format!("HTTP {http_status}: {}", one_line(&explanation(json, body)));
        let lower = body.to_lowercase();
        let says = |phrases: &[&str]| phrases.iter().any(|phrase| lower.contains(phrase));
        let status = match (http_status, json["error"]["code"].as_u64()) {
            (200, Some(code @ 400..600)) => code,
            (200 | 400, _) if says(BAD_KEY) => 401,
            (200, _) if says(&["permission_error"]) => 403,
            (200, _) if says(&["unexpected endpoint", "not_found"]) => 404,
            (200, _) if says(BAD_REQUEST) => 400,
            _ => u64::from(http_status),
        };
        if matches!(status, 200 | 400 | 403 | 422 | 451) && says(REFUSED) {
            return Error::refusal(cause);
        }
        let (kind, transient, remedy) = sort(status, &says);
        let retry_after = retry::wait_named_in(&lower);
        Error { transient, retry_after, ..Error::new(kind, cause, remedy) }
    }
}

/// The kind of error, whether waiting may mend it, and the remedy.
fn sort(status: u64, says: &dyn Fn(&[&str]) -> bool) -> (ErrorKind, bool, &'static str) {
    match status {
        400..=403 if says(&["anthropic-workspace-id"]) => {
            (ErrorKind::Settings, false, "put `anthropic-workspace-id: YOUR-ID` in LLM_HEADERS")
        }
        401 => (ErrorKind::Authentication, false, "check the key"),
        _ if status == 402 || says(OUT_OF_CREDIT) => {
            (ErrorKind::Authentication, false, "add credit to the account, or change the key")
        }
        _ if says(CAP_REACHED) => {
            (ErrorKind::RateLimit, false, "raise the account's cap, or wait until it resets")
        }
        403 => (ErrorKind::Authentication, false, "check the key"),
        // Before the overflow phrases: a cap on tokens a minute can read like one.
        _ if status == 429 || says(RATE_LIMITED) => {
            (ErrorKind::RateLimit, status != 413, "wait, or raise the account's limit")
        }
        // The room asked for the reply counts against the window too.
        _ if says(OVERFLOW) && says(&["max_tokens", "max_completion_tokens"]) => {
            (ErrorKind::Overflow, false, "lower LLM_MAX_TOKENS, or start a new conversation")
        }
        _ if status == 413 || says(OVERFLOW) => {
            (ErrorKind::Overflow, false, "the conversation is too long; start a new one")
        }
        400 | 422 if says(&["effort", "output_config", "encrypted content is not supported"]) => {
            (ErrorKind::Server, false, "check that LLM_EFFORT suits this model and LLM_PROVIDER")
        }
        400 if says(&["header", "x-opencode-session"]) => {
            (ErrorKind::Server, false, "add or correct that header in LLM_HEADERS")
        }
        300..=399 | 404 | 405 => (ErrorKind::Settings, false, "check LLM_MODEL and the URL"),
        // A 501 says that the server cannot do this at all.
        200 | 408 | 409 | 500 | 502.. => (ErrorKind::Server, true, "try again later"),
        _ => (ErrorKind::Server, false, "check LLM_MODEL, LLM_PROVIDER and LLM_MAX_TOKENS"),
    }
}

/// The sentence in an error body, wherever this server keeps it.
fn explanation(json: &Value, body: &str) -> String {
    let places = ["/error/metadata/raw", "/error/message", "/error", "/message", "/detail"];
    let found = places.iter().find_map(|place| json.pointer(place)?.as_str());
    found.unwrap_or(if body.trim().is_empty() { "(no explanation)" } else { body }).to_string()
}
