//! From bytes to events: line ends, comments, splits, ends of streams and limits.

use std::{fs, iter};

use fastrand::Rng;
use harness_llm::Protocol::{Chat, Messages, Responses};
use harness_llm::{ErrorKind, Message, Protocol, Request};
use serde_json::{Value, json};

use crate::captures::folder;
use crate::support::*;

const HI: &str = r#"{"choices":[{"delta":{"content":"hi"},"finish_reason":"stop"}]}"#;

#[test]
fn a_character_split_between_reads_arrives_whole() {
    assert_eq!(decode(Chat, saying("café 日本語 🦀")).unwrap().message.text, "café 日本語 🦀");
}

#[test]
fn every_way_to_frame_an_event_reads_the_same_wherever_it_is_split() {
    let (head, tail) = HI.split_at(11);
    for body in [
        format!("data:{HI}\n\ndata:[DONE]\n\n"),
        format!("data: {HI}\r\n\r\n"),
        format!("data: {HI}\r\r"),
        format!("\u{feff}data: {HI}\n\n"),
        format!("\n\n: OPENROUTER PROCESSING\n\n: keep-alive\ndata: {HI}\n\n"),
        format!("event: message\nid: 7\nretry: 10\nunknown\ndata: {HI}\n\n"),
        format!("data:\n\ndata: {head}\r\ndata: {tail}\r\n\r\n"),
        format!("data: {HI}"),
        format!("data: {HI}\n\ndata: [DONE]"),
        format!("data: {HI}\n\ndata: [DONE]\n\ndata: not JSON\n\n"),
    ] {
        for cut in 0..body.len() {
            let (first, second) = body.as_bytes().split_at(cut);
            let text = decode_reads(Chat, [first, second]).map(|(reply, _)| reply.message.text);
            assert_eq!(text.ok().as_deref(), Some("hi"), "{body:?} split at {cut}");
        }
    }
}

#[test]
fn a_plain_reply_may_follow_blank_lines_or_a_byte_order_mark() {
    let body = json!({ "choices": [{ "message": { "content": "hi" } }] });
    for before in ["", "\n\n \r\n", "\u{feff}"] {
        assert_eq!(decode(Chat, format!("{before}{body:#}")).unwrap().message.text, "hi");
    }
}

#[test]
fn a_byte_that_is_not_utf8_becomes_a_replacement_character() {
    let body = saying("a~b").bytes().map(|b| if b == b'~' { 0xff } else { b }).collect::<Vec<_>>();
    assert_eq!(decode(Chat, body).unwrap().message.text, "a\u{fffd}b");
}

#[test]
fn a_finish_reason_or_done_ends_a_stream_and_a_closed_connection_does_not() {
    let start = sse(&[delta(json!({ "content": "First I will" }))]);
    assert_eq!(decode(Chat, &start).unwrap_err().kind, ErrorKind::CutStream);
    for end in [sse(&[finish("stop")]), "data: [DONE]\n\n".into()] {
        assert_eq!(decode(Chat, start.clone() + &end).unwrap().message.text, "First I will");
    }
}

fn recorded(protocol: Protocol) -> [Vec<u8>; 3] {
    ["text-stream.sse", "tool-call-stream.sse", "tool-call-plain.json"]
        .map(|name| fs::read(folder(protocol).join(name)).expect("the capture exists"))
}

#[test]
fn a_body_cut_anywhere_is_the_whole_message_or_a_cut_stream() {
    for protocol in PROTOCOLS {
        for body in recorded(protocol) {
            let whole = decode(protocol, &body).unwrap().message;
            for length in (0..body.len()).step_by(13) {
                match decode_reads(protocol, [&body[..length]]) {
                    Ok((reply, _)) => assert_eq!(reply.message, whole, "cut at {length}"),
                    Err(error) => assert_eq!(error.kind, ErrorKind::CutStream, "cut at {length}"),
                }
            }
        }
    }
}

#[test]
fn a_body_split_anywhere_reads_the_same() {
    let mut rng = Rng::with_seed(1);
    for protocol in PROTOCOLS {
        for body in recorded(protocol) {
            let whole = decode_reads(protocol, [&body[..]]).unwrap();
            for _ in 0..30 {
                let mut cuts: Vec<usize> = (0..20).map(|_| rng.usize(..body.len())).collect();
                cuts.extend([0, body.len()]);
                cuts.sort();
                let reads = cuts.windows(2).map(|cut| &body[cut[0]..cut[1]]);
                assert_eq!(decode_reads(protocol, reads).unwrap(), whole, "split at {cuts:?}");
            }
        }
    }
}

/// Whatever is accepted as a reply must be fit to send back. Says whether it was accepted.
fn survives(protocol: Protocol, body: &[u8]) -> bool {
    let Ok((reply, _)) = decode_reads(protocol, [body]) else { return false };
    let history = [user("go"), Message::Assistant(reply.message)];
    let request = Request::new(&model(protocol), "", &[], &history);
    serde_json::from_str::<Value>(request.body()).expect("the next request is JSON");
    true
}

#[test]
fn damaged_and_arbitrary_bytes_never_panic() {
    let mut rng = Rng::with_seed(2);
    let mut accepted = 0;
    for protocol in PROTOCOLS {
        for body in recorded(protocol) {
            for _ in 0..60 {
                let mut damaged = body.clone();
                for _ in 0..rng.usize(1..4) {
                    damaged[rng.usize(..body.len())] = rng.u8(..);
                }
                accepted += usize::from(survives(protocol, &damaged));
                let noise: Vec<u8> = iter::repeat_with(|| rng.u8(..)).take(200).collect();
                assert!(!survives(protocol, &noise));
            }
        }
    }
    assert!(accepted > 50, "only {accepted} damaged replies got past the parser");
}

/// Puts a value of another shape in place of some part of `value`.
fn distort(value: &mut Value, rng: &mut Rng) {
    let parts: Vec<&mut Value> = match value {
        Value::Object(fields) => fields.values_mut().collect(),
        Value::Array(items) => items.iter_mut().collect(),
        _ => Vec::new(),
    };
    if let Some(part) = rng.choice(parts).filter(|_| rng.u8(..5) > 0) {
        return distort(part, rng);
    }
    let shapes = json!([null, true, -1, u64::MAX, 0.5, "", "x", [], [null], [[1]], {}, [{}]]);
    *value = shapes[rng.usize(..12)].clone();
}

#[test]
fn json_of_the_wrong_shape_never_panics() {
    let mut rng = Rng::with_seed(3);
    for (protocol, events) in [
        (Chat, crate::reasoning::openrouter_stream()),
        (Messages, crate::reasoning::thinking_stream()),
        (Responses, crate::reasoning::responses_stream(json!("E"))),
    ] {
        let mut accepted = 0;
        for _ in 0..500 {
            let mut events = events.clone();
            for _ in 0..3 {
                let position = rng.usize(..events.len());
                distort(&mut events[position], &mut rng);
            }
            accepted += usize::from(survives(protocol, sse(&events).as_bytes()));
        }
        assert!(accepted > 100, "only {accepted} distorted replies got past the parser");
    }
}

#[test]
fn an_event_of_megabytes_is_read_and_one_over_16_mib_is_refused() {
    let long = saying(&"x".repeat(2 << 20));
    let (reply, _) = decode_reads(Chat, long.as_bytes().chunks(16 << 10)).unwrap();
    assert_eq!(reply.message.text.len(), 2 << 20);

    let piece = [b'x'; 64 << 10];
    for start in ["data: ", "{\"choices\":\""] {
        let endless = iter::once(start.as_bytes()).chain(iter::repeat_n(&piece[..], 257));
        let error = decode_reads(Chat, endless).unwrap_err();
        assert!(error.to_string().contains("16 MiB"), "{error}");
    }
}

#[test]
#[ignore = "parses 128 MiB"]
fn a_stream_of_small_events_is_refused_past_128_mib() {
    let comment = format!(":{}\n", "x".repeat((1 << 20) - 2));
    let stream = |count| decode_reads(Chat, iter::repeat_n(comment.as_bytes(), count));
    assert_eq!(stream(128).unwrap_err().kind, ErrorKind::CutStream);
    assert!(stream(129).unwrap_err().to_string().contains("128 MiB"));
}
