//! When to try a failed request again.

use std::time::{Duration, SystemTime, UNIX_EPOCH};

use ureq::http::HeaderMap;

use crate::Error;

const MAX_RETRIES: u32 = 4;
const FIRST_WAIT: Duration = Duration::from_millis(500);
const LONGEST_WAIT: Duration = Duration::from_secs(120);

/// How long to wait after this many retries, or `None` to give up.
pub fn wait(error: &Error, retries: u32) -> Option<Duration> {
    if !error.transient || retries >= MAX_RETRIES {
        return None;
    }
    // Up to a quarter shorter, so that clients which failed together do not return together.
    let jitter = 1.0 - f64::from(now().subsec_micros() % 250) / 1000.0;
    let backoff = (FIRST_WAIT * 2u32.pow(retries)).mul_f64(jitter);
    Some(error.retry_after.unwrap_or(backoff)).filter(|wait| *wait <= LONGEST_WAIT)
}

/// Applies what the server's headers say about retrying.
pub fn obey(headers: &HeaderMap, mut error: Error) -> Error {
    let header = |name: &str| Some(headers.get(name)?.to_str().ok()?.trim());
    let milliseconds = header("retry-after-ms").and_then(|value| value.parse::<f64>().ok());
    let seconds =
        header("retry-after").and_then(|value| value.parse().ok().or(seconds_until(value)));
    let seconds = milliseconds.map(|milliseconds| milliseconds / 1000.0).or(seconds);
    error.retry_after = seconds.and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    if let Some(wait) = error.retry_after.filter(|wait| *wait > LONGEST_WAIT) {
        error.remedy = format!("the server asks to wait {} s", wait.as_secs());
    }
    error.transient &= header("x-should-retry") != Some("false");
    error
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
