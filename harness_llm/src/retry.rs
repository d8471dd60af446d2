//! When to try a failed request again.

use std::time::{Duration, SystemTime, UNIX_EPOCH};

use ureq::http::HeaderMap;

use crate::{Error, ErrorKind};

const MAX_RETRIES: u32 = 4;
const FIRST_WAIT: Duration = Duration::from_millis(500);
/// The waits for a limit that names none add up to over a minute, which is how long most last.
const RATE_WAITS_S: [u64; 7] = [1, 2, 4, 8, 16, 32, 32];
const LONGEST_WAIT: Duration = Duration::from_secs(120);

/// How long to wait after this many retries, or `None` to give up.
pub fn wait(error: &Error, retries: u32) -> Option<Duration> {
    // Up to a quarter shorter, so that clients which failed together do not return together.
    let jitter = 1.0 - f64::from(now().subsec_micros() % 250) / 1000.0;
    match error.retry_after {
        _ if !error.transient => None,
        None if error.kind == ErrorKind::RateLimit => {
            let seconds = RATE_WAITS_S.get(retries as usize)?;
            Some(Duration::from_secs(*seconds).mul_f64(jitter))
        }
        _ if retries >= MAX_RETRIES => None,
        None => Some((FIRST_WAIT * 2u32.pow(retries)).mul_f64(jitter)),
        Some(wait) => Some(wait).filter(|wait| *wait <= LONGEST_WAIT),
    }
}

/// Says why an error that waiting could mend is final, if the wait is the reason.
pub fn give_up(mut error: Error) -> Error {
    if let Some(wait) = error.retry_after.filter(|wait| error.transient && *wait > LONGEST_WAIT) {
        error.remedy = format!("the server asks to wait {} s", wait.as_secs());
    }
    error
}

/// Applies what the server's headers say about retrying.
pub fn obey(headers: &HeaderMap, mut error: Error) -> Error {
    let header = |name: &str| Some(headers.get(name)?.to_str().ok()?.trim());
    let milliseconds = header("retry-after-ms").and_then(|value| value.parse::<f64>().ok());
    let seconds =
        header("retry-after").and_then(|value| value.parse().ok().or(seconds_until(value)));
    let seconds = milliseconds.map(|milliseconds| milliseconds / 1000.0).or(seconds);
    let wait = seconds.and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    error.retry_after = wait.or(error.retry_after);
    error.transient &= header("x-should-retry") != Some("false");
    error
}

/// The wait that an error's body names, which is in lower case. An error inside a stream has no
/// headers of its own, and Google's servers send none.
pub fn wait_named_in(body: &str) -> Option<Duration> {
    let cues = ["\"retrydelay", "try again in", "try again after", "retry in", "retry after"];
    cues.iter().find_map(|cue| {
        let (_, after) = body.split_once(cue)?;
        read_duration(after.trim_start_matches([' ', ':', '"', '\\']))
    })
}

/// Reads the `9.054s`, `20ms`, `1m30s` or `35 seconds` that `text` starts with.
fn read_duration(mut text: &str) -> Option<Duration> {
    let mut seconds = None;
    while let Some((part, rest)) = read_seconds(text) {
        seconds = Some(seconds.unwrap_or(0.0) + part);
        text = rest.trim_start();
    }
    Duration::try_from_secs_f64(seconds?).ok()
}

/// Reads one number and its unit, and returns what follows them too.
fn read_seconds(text: &str) -> Option<(f64, &str)> {
    let (number, rest) = split_while(text, |c| c.is_ascii_digit() || c == '.');
    let (unit, rest) = split_while(rest.trim_start(), |c| c.is_ascii_alphabetic());
    let seconds_in_unit = match unit {
        "ms" | "millisecond" | "milliseconds" => 0.001,
        "s" | "sec" | "secs" | "second" | "seconds" => 1.0,
        "m" | "min" | "mins" | "minute" | "minutes" => 60.0,
        "h" | "hour" | "hours" => 3600.0,
        _ => return None,
    };
    Some((number.parse::<f64>().ok()? * seconds_in_unit, rest))
}

fn split_while(text: &str, belongs: fn(char) -> bool) -> (&str, &str) {
    text.split_at(text.find(|c| !belongs(c)).unwrap_or(text.len()))
}

/// Reads a date such as `Sun, 06 Nov 1994 08:49:37 GMT`.
fn seconds_until(date: &str) -> Option<f64> {
    let parts: Vec<&str> = date.split([' ', ':']).collect();
    let [_, day, month, year, hour, minute, second, "GMT"] = parts[..] else { return None };
    let number = |text: &str| text.parse::<u16>().ok().map(i64::from);
    // A year that starts in March has its leap day last, where it moves no other day.
    let month = "MarAprMayJunJulAugSepOctNovDecJanFeb".find(month)? as i64 / 3;
    let year = number(year)? - i64::from(month >= 10);
    let leap_days = year / 4 - year / 100 + year / 400;
    let days = year * 365 + leap_days + (153 * month + 2) / 5 + number(day)? - 719_469;
    let then = ((days * 24 + number(hour)?) * 60 + number(minute)?) * 60 + number(second)?;
    Some((then as f64 - now().as_secs_f64()).max(0.0))
}

fn now() -> Duration {
    SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default()
}
