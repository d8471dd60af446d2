//! The `recall` tool.

use tests::calls::*;
use tests::*;

use crate::{require_tool, scene_in};

fn scene() -> Scene {
    require_tool(10, "recall");
    scene_in(10)
}

fn recall(text: &str) -> Reply {
    call("recall", json!({ "text": text }))
}

#[test]
#[ignore = "an exercise"]
fn it_finds_the_lines_behind_every_summary_and_none_that_are_still_in_view() {
    let scene = scene();
    scene.write("port.txt", "port 8080\nPORT 1\nhost a\nport 9090");
    scene.model.script_for(SUMMARISER, [say("A port was found."), say("The port is settled.")]);
    scene.script([read("port.txt"), say("Found."), say("I chose a port.\nDone."), say("Yes.")]);
    let input = "Which port?\n/compact\nChoose.\n/compact\nIs the port free?\n";
    scene.launch(&[]).input(input).run().success();

    let results = scene.launch(&["--continue"]).results([recall("port"), recall("free")]);

    let events = scene.log().events;
    let seq = |kind: &str, nth: usize| {
        events.iter().filter(|event| event["type"] == kind).nth(nth).unwrap()["seq"].clone()
    };
    let expected = [
        format!("{}: Which port?", seq("user/message", 0)),
        format!("{}: 1\tport 8080", seq("tool/result", 0)),
        format!("{}: 4\tport 9090", seq("tool/result", 0)),
        format!("{}: I chose a port.", seq("assistant/message", 2)),
    ];
    assert_eq!(results[0].lines().collect::<Vec<_>>(), expected);
    assert_has(&results[1], "no match");
}

#[test]
#[ignore = "an exercise"]
fn before_any_compaction_there_is_no_match() {
    scene().launch(&["--plan"]).expect([(recall("go"), "no match")]);
}

#[test]
#[ignore = "an exercise"]
fn an_empty_or_missing_text_is_an_error() {
    scene().expect([(recall(""), "Error: "), (call("recall", json!({})), "Error: ")]);
}
