//! What is sent again, how often, and after how long.

use std::time::Duration;

use harness_llm::{Cancel, ErrorKind, Progress};
use serde_json::json;

use crate::server::{Answer, Server, ok, status, unfinished};
use crate::support::*;

fn busy() -> Answer {
    status(429, "retry-after: 0\r\n", "slow down")
}

#[test]
fn a_retry_is_announced_and_resends_the_same_bytes() {
    let server = Server::start(vec![busy(), busy(), ok(&saying("hi"))]);
    let mut retried = Vec::new();
    let reply = ask(&*server.provider(), &Cancel::default(), &mut |progress| {
        if let Progress::Retry { error, wait } = progress {
            retried.push((error.kind, wait));
        }
    });
    assert_eq!(reply.unwrap().message.text, "hi");
    assert_eq!(retried, [(ErrorKind::RateLimit, Duration::ZERO); 2]);
    let bodies: Vec<String> = server.requests().into_iter().map(|request| request.body).collect();
    assert_eq!(bodies, [bodies[0].as_str(); 3]);
}

#[test]
fn the_fifth_failure_is_final() {
    let server = Server::start(vec![busy(); 9]);
    assert_eq!(answer_of(&*server.provider()).unwrap_err().kind, ErrorKind::RateLimit);
    assert_eq!(server.requests().len(), 5);
}

#[test]
fn the_wait_starts_at_half_a_second_and_doubles() {
    for (earlier, longest) in [(0, 500), (1, 1000), (2, 2000), (3, 4000)] {
        let server = Server::start([vec![busy(); earlier], vec![status(503, "", "")]].concat());
        let (cancel, mut last) = (Cancel::default(), 0);
        let _ = ask(&*server.provider(), &cancel, &mut |progress| match progress {
            Progress::Retry { wait, .. } if !wait.is_zero() => {
                last = wait.as_millis();
                cancel.cancel();
            }
            _ => {}
        });
        assert!((longest * 3 / 4..=longest).contains(&last), "{last} ms after {earlier} retries");
    }
}

fn wait_after(headers: &str) -> Option<Duration> {
    first_failure(&*Server::start(vec![status(429, &format!("{headers}\r\n"), "")]).provider()).1
}

#[test]
fn the_server_may_name_the_wait_or_forbid_the_retry() {
    for (headers, milliseconds) in [
        ("Retry-After: 7", Some(7000)),
        ("retry-after: 1.5", Some(1500)),
        ("retry-after: 120", Some(120_000)),
        ("retry-after: 7\r\nretry-after-ms: 250", Some(250)),
        ("retry-after: Sun, 06 Nov 1994 08:49:37 GMT", Some(0)),
        ("retry-after: 121", None),
        ("x-should-retry: false", None),
    ] {
        assert_eq!(wait_after(headers), milliseconds.map(Duration::from_millis), "{headers}");
    }
}

#[test]
fn a_wait_that_only_the_body_names_is_obeyed_also_inside_a_stream() {
    for (words, milliseconds) in [
        (r#""Please try again in 9.5s.""#, Some(9500)),
        (r#""Please try again in 20ms. Visit us.""#, Some(20)),
        (r#""Try again in 1m30s""#, Some(90_000)),
        (r#""Please retry after 35 seconds.""#, Some(35_000)),
        (r#""Please retry in 7.25s.""#, Some(7250)),
        (r#""Slow down", "details": [{ "retryDelay": "34s" }]"#, Some(34_000)),
        (r#""Try again in 2 hours""#, None),
    ] {
        let body = format!(r#"{{"error": {{"code": 429, "message": {words}}}}}"#);
        for answer in [status(429, "", &body), ok(&format!("data: {body}\n\n"))] {
            let (error, wait) = first_failure(&*Server::start(vec![answer]).provider());
            assert_eq!(wait, milliseconds.map(Duration::from_millis), "{words}");
            assert_eq!(error.remedy.contains("wait 7200 s"), wait.is_none(), "{error}");
        }
    }
}

#[test]
fn a_header_outranks_the_body_and_a_senseless_body_is_ignored() {
    let endless = format!("try again in {}s", "9".repeat(400));
    for (headers, body, longest) in [
        ("retry-after: 0\r\n", "try again in 9s", 0),
        ("", "try again in a while", 1000),
        ("", "try again in 1.2.3s é", 1000),
        ("", &endless, 1000),
    ] {
        let (_, wait) = first_failure(&*Server::start(vec![status(429, headers, body)]).provider());
        assert!((longest * 3 / 4..=longest).contains(&wait.unwrap().as_millis()), "{body}");
    }
}

#[test]
fn a_senseless_retry_after_falls_back_to_the_usual_wait() {
    for value in ["-1", "NaN", "inf", "1e400", "soon", "", "Sun, 06 Xyz 1994 08:49:37 GMT"] {
        let wait = wait_after(&format!("retry-after: {value}")).unwrap().as_millis();
        assert!((750..=1000).contains(&wait), "{value}: {wait} ms");
    }
}

#[test]
fn a_distant_date_is_read_to_the_second_and_reported_instead_of_waited_for() {
    let now = || std::time::UNIX_EPOCH.elapsed().unwrap().as_secs();
    for (date, unix) in [
        ("Fri, 01 Jan 2100 00:00:00 GMT", 4_102_444_800),
        ("Fri, 29 Feb 2104 12:30:15 GMT", 4_233_731_415),
    ] {
        let server = Server::start(vec![status(429, &format!("retry-after: {date}\r\n"), "")]);
        let (before, (error, wait), after) = (now(), first_failure(&*server.provider()), now());
        let seconds: u64 = error.remedy.split(' ').find_map(|word| word.parse().ok()).unwrap();
        assert!((unix - after - 1..=unix - before).contains(&seconds), "{date}: {error}");
        assert_eq!(wait, None);
    }
}

#[test]
fn a_connection_that_breaks_at_any_stage_is_a_cut_stream_to_retry() {
    let half = sse(&[delta(json!({ "content": "Half" }))]);
    for bytes in [
        String::new(),
        "HTTP/1.1 200 OK\r\ncontent-".into(),
        format!("HTTP/1.1 200 OK\r\nconnection: close\r\n\r\n{half}"),
        format!("HTTP/1.1 200 OK\r\ncontent-length: 999\r\n\r\n{half}"),
        unfinished(&half),
    ] {
        let (error, wait) = first_failure(&*Server::start(vec![Answer::Close(bytes)]).provider());
        assert_eq!((error.kind, wait.is_some()), (ErrorKind::CutStream, true), "{error}");
    }
}

#[test]
fn the_text_of_a_failed_attempt_is_not_in_the_reply() {
    let overloaded = json!({ "error": { "type": "overloaded_error" } });
    let broken = sse(&[delta(json!({ "content": "Half" })), overloaded]);
    let server = Server::start(vec![ok(&broken), ok(&saying("Whole"))]);
    let mut seen = Vec::new();
    let reply = ask(&*server.provider(), &Cancel::default(), &mut |progress| match progress {
        Progress::Text(text) | Progress::Reasoning(text) => seen.push(text.to_string()),
        Progress::Call { .. } => seen.push("(call)".into()),
        Progress::Retry { .. } => seen.push("(retry)".into()),
    });
    assert_eq!(seen, ["Half", "(retry)", "Whole"]);
    assert_eq!(reply.unwrap().message.text, "Whole");
}
