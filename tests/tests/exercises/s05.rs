//! `--replay FILE --audit`.

use tests::calls::*;
use tests::*;

use crate::{require, scene_in};

/// Has the model make four calls, and gives the events of that session.
fn session() -> (Scene, Vec<Value>) {
    let scene = scene_in(5);
    let probe = scene.run(&["--audit"]);
    require(!probe.stderr.contains("--audit is unknown"), "s05 has no flag --audit");
    scene.write("note.txt", "hello");
    let calls = [read("note.txt").and(write("marker", "")), call("phone", json!({})), read("gone")];
    scene.launch(&[]).results(calls);
    let events = scene.log().events;
    (scene, events)
}

const FATES: [&str; 4] = [
    "read allowed-by-policy ok",
    "write denied-by-policy error",
    "phone unjudged error",
    "read allowed-by-policy error",
];

#[track_caller]
fn assert_audit(scene: &Scene, events: &[Value], fates: &[&str]) {
    let log: String = events.iter().map(|event| format!("{event}\n")).collect();
    scene.write("log.jsonl", &log);
    let calls = events.iter().filter(|event| event["type"] == "tool/call");
    let expected: String =
        calls.zip(fates).map(|(call, fate)| format!("{} {fate}\n", call["seq"])).collect();
    assert_eq!(scene.run(&["--replay", "log.jsonl", "--audit"]).success().stdout, expected);
    assert_eq!(scene.read("log.jsonl"), log);
}

fn first(events: &[Value], kind: &str) -> usize {
    events.iter().position(|event| event["type"] == kind).unwrap()
}

#[test]
#[ignore = "an exercise"]
fn each_call_is_listed_with_its_verdict_and_outcome() {
    let (scene, mut events) = session();
    assert_audit(&scene, &events, &FATES);

    let decision = first(&events, "permission/decision");
    events[decision]["data"]["by"] = "user".into();
    assert_audit(&scene, &events, &[&["read allowed-by-user ok"], &FATES[1..]].concat());
}

#[test]
#[ignore = "an exercise"]
fn a_log_that_ends_early_shows_only_what_it_knows() {
    let (scene, events) = session();
    let call = first(&events, "tool/call");
    assert_audit(&scene, &events[..call], &[]);
    assert_audit(&scene, &events[..call + 1], &["read unjudged open"]);
    assert_audit(&scene, &events[..call + 2], &["read allowed-by-policy open"]);
}

#[test]
#[ignore = "an exercise"]
fn calls_that_share_an_id_are_told_apart() {
    let (scene, mut events) = session();
    for event in &mut events {
        for field in ["/data/id", "/data/call_id", "/data/calls/0/id", "/data/calls/1/id"] {
            if let Some(id) = event.pointer_mut(field) {
                *id = "call_0".into();
            }
        }
    }
    assert_audit(&scene, &events, &FATES);
}

#[test]
#[ignore = "an exercise"]
fn it_needs_replay_and_excludes_request() {
    let (scene, _) = session();
    let log = scene.log().path;
    scene.run(&["--audit"]).exits(2);
    scene.run(&["--replay", log.to_str().unwrap(), "--audit", "--request", "1"]).exits(2);
}
