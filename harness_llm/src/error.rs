//! Failures, sorted by what a caller can do about them.

use std::fmt;
use std::time::Duration;

use serde_json::Value;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ErrorKind {
    Settings,
    Authentication,
    RateLimit,
    /// The conversation does not fit in the model's context window.
    Overflow,
    /// The reply broke off, or never came.
    CutStream,
    Server,
    Cancelled,
}

/// Displays as one line: what went wrong, then what to do.
#[derive(Clone, Debug)]
pub struct Error {
    pub kind: ErrorKind,
    pub cause: String,
    pub remedy: String,
    /// Whether the same request could succeed later.
    pub(crate) transient: bool,
    pub(crate) retry_after: Option<Duration>,
}

const OUT_OF_CREDIT: [&str; 4] =
    ["insufficient_quota", "insufficient balance", "credit balance", "insufficient credits"];

/// Not every server answers a bad key with 401.
const BAD_KEY: [&str; 3] = ["api key not valid", "incorrect api key", "invalid_api_key"];

/// Servers share no code for an overflow, only a family of phrases.
const OVERFLOW: [&str; 13] = [
    "context_length_exceeded",
    "context window",
    "context length",
    "context size",
    "context limit",
    "exceed_context_size",
    "exceed the configured limit",
    "prompt is too long",
    "input token count",
    "reduce the length of the messages",
    "maximum prompt length",
    "exceeded model token limit",
    "request_too_large",
];

impl Error {
    pub fn new(kind: ErrorKind, cause: impl Into<String>, remedy: impl Into<String>) -> Error {
        let (cause, remedy) = (cause.into(), remedy.into());
        Error { kind, cause, remedy, transient: false, retry_after: None }
    }

    pub(crate) fn settings(cause: impl Into<String>, remedy: impl Into<String>) -> Error {
        Error::new(ErrorKind::Settings, cause, remedy)
    }

    pub(crate) fn cut(cause: impl Into<String>) -> Error {
        let remedy = "check the connection and try again";
        Error { transient: true, ..Error::new(ErrorKind::CutStream, cause, remedy) }
    }

    pub(crate) fn server(cause: impl Into<String>) -> Error {
        Error { transient: true, ..Error::new(ErrorKind::Server, cause, "try again later") }
    }

    pub(crate) fn cancelled() -> Error {
        Error::new(ErrorKind::Cancelled, "the request was cancelled", "send it again to go on")
    }

    /// Sorts an error that a server reported, by HTTP status or inside a 200.
    pub(crate) fn reported(http_status: u16, body: &str) -> Error {
        let json: Value = serde_json::from_str(body).unwrap_or_default();
        let json = json.get(0).unwrap_or(&json);
        let cause = format!("HTTP {http_status}: {}", one_line(&explanation(json, body)));
        let lower = body.to_lowercase();
        let says = |phrases: &[&str]| phrases.iter().any(|phrase| lower.contains(phrase));
        let status = match (http_status, json["error"]["code"].as_u64()) {
            (200, Some(code @ 400..600)) => code,
            (200 | 400, _) if says(&["authentication_error"]) || says(&BAD_KEY) => 401,
            (200, _) if says(&["unexpected endpoint"]) => 404,
            (200, _) if says(&["invalid_request", "invalid_prompt"]) => 400,
            _ => u64::from(http_status),
        };
        let (kind, transient, remedy) = match status {
            401 | 403 => (ErrorKind::Authentication, false, "check the key"),
            _ if status == 402 || says(&OUT_OF_CREDIT) => {
                (ErrorKind::Authentication, false, "add credit to the account, or change the key")
            }
            // Before the overflow phrases: a cap on tokens a minute can read like one.
            _ if status == 429 || says(&["rate_limit"]) => {
                (ErrorKind::RateLimit, status != 413, "wait, or raise the account's limit")
            }
            // The room asked for the reply counts against the window too.
            _ if says(&OVERFLOW) && says(&["max_tokens", "max_completion_tokens"]) => {
                (ErrorKind::Overflow, false, "lower LLM_MAX_TOKENS, or start a new conversation")
            }
            _ if status == 413 || says(&OVERFLOW) => {
                (ErrorKind::Overflow, false, "the conversation is too long; start a new one")
            }
            300..=399 | 404 | 405 => (ErrorKind::Settings, false, "check LLM_MODEL and the URL"),
            200 | 408 | 409 | 500.. => (ErrorKind::Server, true, "try again later"),
            _ => (ErrorKind::Server, false, "check LLM_MODEL, LLM_PROVIDER and LLM_MAX_TOKENS"),
        };
        Error { transient, ..Error::new(kind, cause, remedy) }
    }
}

/// The sentence in an error body, wherever this server keeps it.
fn explanation(json: &Value, body: &str) -> String {
    let places = ["/error/metadata/raw", "/error/message", "/error", "/message", "/detail"];
    let found = places.iter().find_map(|place| json.pointer(place)?.as_str());
    found.unwrap_or(if body.trim().is_empty() { "(no explanation)" } else { body }).to_string()
}

/// A server's text, made short and safe to print.
pub(crate) fn one_line(text: &str) -> String {
    let words = text.split(|c: char| c.is_whitespace() || c.is_control());
    let mut line = String::new();
    // Whole words only: half of a key that the server echoed could not be recognised and hidden.
    for word in words.filter(|word| !word.is_empty()) {
        if line.len() + word.len() > 600 {
            // A key is ASCII, so a language without spaces can be cut at any other character.
            let fits = &word[..word.floor_char_boundary(600usize.saturating_sub(line.len()))];
            return line + fits.trim_end_matches(|c: char| c.is_ascii()) + "...";
        }
        line = line + word + " ";
    }
    line.trim_end().to_string()
}

impl fmt::Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{}; {}", self.cause.trim_end_matches('.'), self.remedy)
    }
}

impl std::error::Error for Error {}
