//! `search_notes` finds a note by its text.

use tests::calls::*;
use tests::*;

use crate::{require_tool, scene_in};

#[test]
#[ignore = "an exercise"]
fn it_names_the_notes_that_hold_a_word_in_any_case_and_asks_nothing() {
    require_tool(32, "search_notes");
    let scene = scene_in(32);
    scene.results([remember("tests", "Start Postgres first."), remember("style", "Use tabs.")]);
    let search = |text: &str| call("search_notes", json!({ "text": text }));

    let results =
        scene.launch(&[]).results([search("postgres"), search("about STYLE"), search("redis")]);

    assert!(results[0].contains("- tests: About tests") && !results[0].contains("style"));
    assert_has(&results[1], "- style");
    assert_eq!(results[2], "No note has it.");
}

#[test]
#[ignore = "an exercise"]
fn finding_a_note_is_not_reading_it() {
    require_tool(32, "search_notes");
    let scene = scene_in(32);
    scene.result(remember("tests", "Start Postgres first."));
    scene.expect([
        (call("search_notes", json!({ "text": "Postgres" })), "tests"),
        (remember("tests", "Something else."), "Recall it first"),
    ]);
}
