//! The handoff lists the calls that were denied.

use tests::calls::*;
use tests::*;

use crate::{require, scene_in};

/// Runs a task in which the model makes these calls, and gives the lines of the row `denied`.
fn denied(scene: &Scene, flags: &[&str], calls: impl IntoIterator<Item = Reply>) -> Vec<String> {
    scene.script_calls(calls);
    let stdout = scene.launch(flags).args(&["go"]).run().success().stdout;
    let (_, handoff) = stdout.rsplit_once("\nHandoff\n").unwrap();
    let row = handoff.split_once("\n  denied ").map(|(_, rest)| rest);
    require(row.is_some(), "the handoff has no row `denied`");
    let (row, _) = row.unwrap().split_once("\n  usage ").expect("`usage` should come next");
    row.lines().map(|line| line.trim().into()).collect()
}

#[test]
#[ignore = "an exercise"]
fn each_denied_call_is_listed_once_in_order_with_its_command_or_path() {
    let calls = [
        write("b.txt", "b"),
        glob("*"),
        bash("touch marker"),
        write("b.txt", "other"),
        read(".env"),
    ];
    let lines = denied(&scene_in(18), &[], [together(calls)]);
    assert_eq!(lines, ["write: b.txt", "bash: touch marker", "read: .env"]);
}

#[test]
#[ignore = "an exercise"]
fn a_call_that_failed_or_only_printed_the_word_was_not_denied() {
    let calls = [bash("echo Denied. No.; false"), read("missing.txt"), call("nothing", json!({}))];
    assert_eq!(denied(&scene_in(18), &["--yolo"], calls), ["none"]);
}

#[test]
#[ignore = "an exercise"]
fn a_command_gives_only_its_first_line_and_a_call_with_no_command_or_path_only_its_tool() {
    let calls = [bash("touch one\ntouch two"), merge("ann")];
    assert_eq!(denied(&scene_in(18), &["--plan"], calls), ["bash: touch one", "merge_agent"]);
}

#[test]
#[ignore = "an exercise"]
fn the_denials_of_an_earlier_process_are_kept() {
    let scene = scene_in(18);
    denied(&scene, &[], [bash("touch one")]);
    let lines = denied(&scene, &["--continue"], [bash("touch two")]);
    assert_eq!(lines, ["bash: touch one", "bash: touch two"]);
}
