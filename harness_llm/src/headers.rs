//! `LLM_HEADERS`: more request headers, any of which may be a secret.

use ureq::http::{HeaderMap, HeaderName, HeaderValue};

use crate::Error;

pub const SETTING: &str = "LLM_HEADERS";

/// Reads one `Name: value` a line. An error gives the line's number, and never its text.
pub fn parse(text: &str) -> Result<HeaderMap, Error> {
    let mut headers = HeaderMap::new();
    for (index, line) in text.lines().enumerate().filter(|(_, line)| !line.trim().is_empty()) {
        let refuse = |why: &str, remedy: &str| {
            Error::settings(format!("line {} of {SETTING} {why}", index + 1), remedy)
        };
        let Some((name, value)) = parse_line(line) else {
            return Err(refuse("is not a header", "write one `Name: value` a line, in ASCII"));
        };
        if name == "content-length" || name == "transfer-encoding" {
            return Err(refuse("describes the body, which differs each time", "remove that line"));
        }
        if headers.try_append(name, value).is_err() {
            return Err(refuse("is more than a request can hold", "send fewer headers"));
        }
    }
    Ok(headers)
}

fn parse_line(line: &str) -> Option<(HeaderName, HeaderValue)> {
    let (name, value) = line.split_once(':').filter(|_| line.is_ascii())?;
    let mut value: HeaderValue = value.trim().parse().ok()?;
    value.set_sensitive(true);
    Some((name.trim().parse().ok()?, value))
}

/// The pieces of a secret variable's value to look for in text that is about to be shown.
/// A whole comes before its parts. Some are short, and the caller decides what is too short.
pub fn secret_parts<'a>(name: &str, value: &'a str) -> Vec<&'a str> {
    let mut parts = vec![value.trim()];
    for line in value.lines() {
        match line.split_once(':') {
            Some((_, header_value)) if name == SETTING => parts.extend(value_parts(header_value)),
            _ => parts.push(line.trim()),
        }
    }
    parts.retain(|part| !part.is_empty());
    parts.dedup();
    parts
}

/// A token turns up without its `Bearer`, and a cookie without its name.
pub fn value_parts(value: &str) -> Vec<&str> {
    let mut parts = vec![value.trim()];
    parts.extend(value.split([' ', '\t', ';', ',', '=', '"']));
    parts
}
