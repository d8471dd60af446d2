//! The `replace_all` tool.

use tests::calls::*;
use tests::*;

use crate::{require_tool, scene_in};

fn scene_with(content: &[u8]) -> Scene {
    require_tool(3, "replace_all");
    let scene = scene_in(3);
    scene.write("a.txt", content);
    scene
}

fn replace(path: &str, old_text: &str, new_text: &str, count: Value) -> Reply {
    call(
        "replace_all",
        json!({ "path": path, "old_text": old_text, "new_text": new_text, "count": count }),
    )
}

#[test]
#[ignore = "an exercise"]
fn every_match_is_replaced_once_and_every_other_byte_is_kept() {
    let scene = scene_with(b"caf\xe9 n\r\nn + n");
    let result = scene.result(replace("a.txt", "n", "nn", json!(3)));
    assert!(!result.starts_with("Error: "), "{result}");
    assert_eq!(std::fs::read(scene.path("a.txt")).unwrap(), b"caf\xe9 nn\r\nnn + nn");
}

#[test]
#[ignore = "an exercise"]
fn matches_do_not_overlap() {
    let scene = scene_with(b"aaaaa");
    let result = scene.result(replace("a.txt", "aa", "b", json!(2)));
    assert_eq!(scene.read("a.txt"), "bba", "{result}");
}

#[test]
#[ignore = "an exercise"]
fn the_models_own_change_does_not_stop_its_next_write() {
    let scene = scene_with(b"n");
    scene.results([read("a.txt"), replace("a.txt", "n", "m", json!(1)), write("a.txt", "new")]);
    assert_eq!(scene.read("a.txt"), "new", "`write` was refused; was `mark_seen` called?");
}

#[test]
#[ignore = "an exercise"]
fn a_write_still_cannot_replace_what_the_model_has_not_seen() {
    let first_line = call("read", json!({ "path": "a.txt", "limit": 1 }));
    for before in [vec![first_line], vec![read("a.txt"), bash("echo also >> a.txt")]] {
        let scene = scene_with(b"n\nother\n");
        let after = [replace("a.txt", "n", "m", json!(1)), write("a.txt", "new")];
        scene.results(before.into_iter().chain(after));
        assert_has(&scene.read("a.txt"), "m\nother\n");
    }
}

#[test]
#[ignore = "an exercise"]
fn a_wrong_count_changes_nothing_and_gives_the_right_one() {
    for (old_text, count, found) in [("n", 2, "found 3"), ("n", 4, "found 3"), ("x", 1, "found 0")]
    {
        let scene = scene_with(b"n n n");
        let result = scene.result(replace("a.txt", old_text, "m", json!(count)));
        assert!(result.starts_with("Error: ") && result.contains(found), "{result}");
        assert_eq!(scene.read("a.txt"), "n n n");
    }
}

#[test]
#[ignore = "an exercise"]
fn a_bad_call_is_an_error_result_and_changes_nothing() {
    let scene = scene_with(b"n");
    let results = scene.results([
        replace("a.txt", "", "m", json!(2)),
        replace("missing.txt", "n", "m", json!(1)),
        replace("a.txt", "x", "m", json!(0)),
        replace("a.txt", "n", "m", json!("one")),
        call("replace_all", json!({ "path": "a.txt", "old_text": "n", "new_text": "m" })),
        call("replace_all", json!({ "path": "a.txt", "old_text": "n", "count": 1 })),
    ]);
    assert!(results.iter().all(|result| result.starts_with("Error: ")), "{results:#?}");
    assert_eq!(scene.read("a.txt"), "n");
    assert!(!scene.exists("missing.txt"));
}
