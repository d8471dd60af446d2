//! `append` adds lines to the end of a file.

use tests::*;

use crate::{require_tool, scene_in};

fn append(path: &str, text: &str) -> Reply {
    call("append", json!({ "path": path, "text": text }))
}

#[test]
#[ignore = "an exercise"]
fn the_text_gets_lines_of_its_own_with_the_files_endings() {
    require_tool(3, "append");
    for (old, text, new) in [
        ("a\n", "b", "a\nb\n"),
        ("a", "b\n", "a\nb\n"),
        ("", "b", "b\n"),
        ("a\r\nb", "c\nd", "a\r\nb\r\nc\r\nd\r\n"),
    ] {
        let scene = scene_in(3);
        scene.write("f", old);
        assert_lacks(&scene.result(append("f", text)), "Error");
        assert_eq!(scene.read("f"), new);
    }
}

#[test]
#[ignore = "an exercise"]
fn a_missing_file_or_argument_is_an_error() {
    require_tool(3, "append");
    let scene = scene_in(3);
    scene.write("f", "a\n");
    scene.expect([
        (append("absent", "b"), "Error"),
        (call("append", json!({ "path": "f" })), "Error"),
    ]);
    assert!(!scene.exists("absent"));
    assert_eq!(scene.read("f"), "a\n");
}
