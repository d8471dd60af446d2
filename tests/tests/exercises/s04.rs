//! `--deny` rules.

use tests::calls::*;
use tests::*;

use crate::{require, scene_in};

fn scene() -> Scene {
    let scene = scene_in(4);
    let probe = scene.run(&["--deny", "write"]);
    require(!probe.stderr.contains("--deny is unknown"), "s04 has no flag --deny");
    scene
}

#[test]
#[ignore = "an exercise"]
fn a_denied_tool_is_refused_whatever_allows_it_and_even_if_it_only_looks() {
    for allowing in [&["--yolo"][..], &["--allow", "write", "--allow", "bash"]] {
        let scene = scene();
        scene.write("note.txt", "hello");
        scene.launch(&["--deny", "write", "--deny", "read"]).args(allowing).expect([
            (write("marker", ""), "--deny"),
            (read("note.txt"), "--deny"),
            (bash("echo $((6 * 7))"), "42"),
        ]);
        assert!(!scene.exists("marker"));
    }
}

#[test]
#[ignore = "an exercise"]
fn a_prefix_is_denied_anywhere_in_the_line_and_so_is_a_line_that_cannot_be_split() {
    let lines = [
        "touch marker",
        "'touch'  marker",
        "true && touch marker",
        "touch marker; true",
        "true\ntouch marker",
        "echo $(touch marker)",
        "echo > marker",
    ];
    for allowing in [&["--yolo"][..], &["--allow", "bash:touch", "--allow", "bash:true"]] {
        let scene = scene();
        let launch = scene.launch(&["--deny", "bash:mkdir", "--deny", "bash:touch"]).args(allowing);
        launch.expect(lines.map(|line| (bash(line), "--deny")));
        assert!(!scene.exists("marker"));
    }
}

#[test]
#[ignore = "an exercise"]
fn a_prefix_matches_only_whole_words_at_the_start_of_a_command() {
    scene().launch(&["--yolo", "--deny", "bash:touch marker"]).expect([
        (bash("touch markers"), "[exit code 0]"),
        (bash("echo touch marker"), "[exit code 0]"),
        (bash("echo 'a; touch marker'"), "[exit code 0]"),
        (write("note.txt", "hello"), "Wrote"),
    ]);
}

#[test]
#[ignore = "an exercise"]
fn what_is_not_denied_still_needs_approval() {
    let scene = scene();
    let results = scene.launch(&["--deny", "bash:mkdir"]).results([bash("touch marker")]);
    assert_has(&results[0], "Denied");
    assert!(!scene.exists("marker"));
}

#[test]
#[ignore = "an exercise"]
fn a_rule_that_could_deny_nothing_is_wrong_usage() {
    for rule in ["wirte", "env:HOME"] {
        scene().run(&["--deny", rule]).exits(2);
    }
}
