//! An entry's `tools` chooses which of a server's tools the model is offered.

use tests::mcp::{configure, echo, entry, heard, offered};
use tests::*;

use crate::{require, scene_in};

/// A scene whose server has these faults, and whose entry has this list.
fn scene(faults: &str, tools: Value) -> Scene {
    let scene = scene_in(27);
    let mut entry = entry(faults);
    entry["tools"] = tools;
    configure(&scene, entry);
    require(!scene.run(&[]).stderr.contains("unknown field"), "an entry cannot have `tools`");
    scene
}

#[test]
#[ignore = "an exercise"]
fn a_tool_that_is_not_listed_is_neither_offered_nor_called() {
    let scene = scene("", json!(["echo"]));
    scene.expect([
        (echo("hi"), "you said hi"),
        (call("mcp__s__other", json!({})), "There is no tool"),
    ]);
    assert_eq!(offered(&scene), ["mcp__s__echo"]);
    assert!(heard(&scene).iter().all(|message| message["params"]["name"] != "other"));
    assert_lacks(&scene.run(&[]).stderr, "warning:");
}

#[test]
#[ignore = "an exercise"]
fn an_empty_list_offers_nothing_and_no_list_offers_all() {
    let scene = scene("", json!([]));
    scene.results([]);
    assert!(offered(&scene).is_empty());

    configure(&scene, entry(""));
    scene.results([]);
    assert_eq!(offered(&scene), ["mcp__s__echo", "mcp__s__other"]);
}

#[test]
#[ignore = "an exercise"]
fn the_list_holds_the_servers_own_names() {
    let scene =
        scene(r#"on_list() { answer "{\"tools\":[$(tool a_b),$(tool a.b)]}"; }"#, json!(["a.b"]));
    scene.expect([(call("mcp__s__a_b", json!({})), "you said")]);
    assert_eq!(heard(&scene).last().unwrap()["params"]["name"], "a.b");
}

#[test]
#[ignore = "an exercise"]
fn a_name_that_the_server_lacks_is_a_warning_and_the_rest_still_work() {
    let scene = scene("", json!(["echo", "ehco"]));
    assert_has(&scene.run(&[]).success().stderr, "ehco");
    scene.expect([(echo("hi"), "you said hi")]);
}
