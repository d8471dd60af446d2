//! Sorts an error that a server reports: wait, compact, stop, or go on without the refused message.

use serde_json::Value;

use crate::error::one_line;
use crate::vendors::{Signs, TABLE, Trouble};
use crate::{Error, ErrorKind, retry};

/// The starts of codes that fault the request, where there is no status to say so.
const BAD_REQUEST: &[&str] = &["invalid_request", "\"invalid_", "\"unsupported_", "data_residency"];

struct Report {
    status: u64,
    /// In lower case, as is `body`.
    code: String,
    body: String,
}

impl Error {
    /// Sorts an error that a server reported, by HTTP status or inside a 200.
    pub(crate) fn reported(http_status: u16, body: &str) -> Error {
        let json: Value = serde_json::from_str(body).unwrap_or_default();
        // Written out again, Chinese words are no longer hidden behind `\u` escapes.
        let plain = if json.is_null() { body.into() } else { json.to_string() };
        let json = json.get(0).unwrap_or(&json);
        let cause = format!("HTTP {http_status}: {}", one_line(&explanation(json, body)));
        let mut report =
            Report { status: http_status.into(), code: code(json), body: plain.to_lowercase() };
        if http_status == 200 {
            report.status = report.status_meant();
        }
        let error = match report.trouble() {
            Some(trouble) => report.known(trouble, cause),
            None => report.unknown(cause),
        };
        Error { retry_after: retry::wait_named_in(&report.body), ..error }
    }
}

impl Report {
    fn says(&self, phrases: &[&str]) -> bool {
        phrases.iter().any(|phrase| self.body.contains(phrase))
    }

    /// For an error inside a 200: the status that it would have had by itself.
    fn status_meant(&self) -> u64 {
        match self.code.parse() {
            Ok(status @ 400..600) => status,
            _ if self.says(&["permission_error"]) => 403,
            _ if self.says(&["unexpected endpoint", "not_found"]) => 404,
            _ if self.says(BAD_REQUEST) => 400,
            _ => 200,
        }
    }

    fn trouble(&self) -> Option<Trouble> {
        let has_code = |row: &&Signs| row.codes.contains(&self.code.as_str());
        // Any error page may mention a policy, but only these statuses judge what was said.
        let may_refuse = matches!(self.status, 200 | 400 | 403 | 422 | 451);
        let has_other_sign = |row: &&Signs| {
            (row.trouble != Trouble::Refused || may_refuse)
                && (row.statuses.contains(&self.status) || self.says(row.words))
        };
        let row = TABLE.iter().find(has_code).or(TABLE.iter().find(has_other_sign))?;
        Some(row.trouble)
    }

    fn known(&self, trouble: Trouble, cause: String) -> Error {
        let (kind, remedy) = match trouble {
            Trouble::Refused => return Error::refusal(cause),
            Trouble::NoWorkspace => {
                (ErrorKind::Settings, "put `anthropic-workspace-id: YOUR-ID` in LLM_HEADERS")
            }
            Trouble::BadKey => (ErrorKind::Authentication, "check the key"),
            Trouble::NoCredit => {
                (ErrorKind::Authentication, "add credit to the account, or change the key")
            }
            Trouble::Cap => {
                (ErrorKind::RateLimit, "raise the account's cap, or wait until it resets")
            }
            Trouble::Rate => (ErrorKind::RateLimit, "wait, or raise the account's limit"),
            // The room asked for the reply counts against the window too.
            Trouble::Overflow if self.says(&["max_tokens", "max_completion_tokens"]) => {
                (ErrorKind::Overflow, "lower LLM_MAX_TOKENS, or start a new conversation")
            }
            Trouble::Overflow => {
                (ErrorKind::Overflow, "the conversation is too long; start a new one")
            }
        };
        // A 413 says that this one request is over the limit, which no wait can mend.
        let transient = trouble == Trouble::Rate && self.status != 413;
        Error { transient, ..Error::new(kind, cause, remedy) }
    }

    /// The remedy names a setting only if the server's words point to it.
    fn unknown(&self, cause: String) -> Error {
        let faulty = |remedy| Error::new(ErrorKind::Server, &cause, remedy);
        match self.status {
            404 if self.says(&["model"]) => Error::settings(&cause, "check LLM_MODEL and the URL"),
            300..=399 | 404 | 405 => Error::settings(&cause, "check the URL"),
            // A 501 says that the server cannot do this at all.
            200 | 408 | 409 | 500 | 502.. => Error::server(&cause),
            _ if self.says(&["effort", "output_config", "encrypted content is not supported"]) => {
                faulty("check that LLM_EFFORT suits this model and LLM_PROVIDER")
            }
            _ if self.says(&["header", "x-opencode-session"]) => {
                faulty("add or correct that header in LLM_HEADERS")
            }
            _ if self.says(&["max_tokens", "max_completion_tokens", "max_output_tokens"]) => {
                faulty("set LLM_MAX_TOKENS to a cap that this model takes")
            }
            _ if self.says(&["model"])
                && self.says(&[
                    "exist",
                    "found",
                    "unknown model",
                    "invalid model",
                    "valid model",
                ]) =>
            {
                faulty("check LLM_MODEL")
            }
            status => Error {
                unexplained: status == 400,
                ..faulty(
                    "check that the server speaks LLM_PROVIDER's protocol; LLM_BODY can add or remove a field",
                )
            },
        }
    }
}

fn code(json: &Value) -> String {
    if let Some(number) = json["base_resp"]["status_code"].as_u64().filter(|number| *number != 0) {
        return format!("base_resp {number}");
    }
    match json["error"].get("code").unwrap_or(&json["code"]) {
        Value::String(code) => code.to_lowercase(),
        other => other.to_string(),
    }
}

/// The sentence in an error body, wherever this server keeps it.
fn explanation(json: &Value, body: &str) -> String {
    let places = [
        "/error/metadata/raw",
        "/error/message",
        "/error",
        "/message",
        "/detail",
        "/base_resp/status_msg",
    ];
    let found = places.iter().find_map(|place| json.pointer(place)?.as_str());
    found.unwrap_or(if body.trim().is_empty() { "(no explanation)" } else { body }).to_string()
}
