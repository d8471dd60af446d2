//! A skill's body is sent once.

use tests::calls::*;
use tests::*;

use crate::{require, scene_in};

const BODY: &str = "Tag the commit.";

fn scene() -> Scene {
    let [probe, scene] = [scene_in(8), scene_in(8)];
    probe.write_skill("release", BODY);
    probe.results([skill("release"), skill("release")]);
    require(copies(&probe, BODY) < 2, "a skill that is loaded twice is sent twice");
    scene.write_skill("release", BODY);
    scene
}

fn copies(scene: &Scene, body: &str) -> usize {
    scene.model.last_request().body.matches(body).count()
}

#[test]
#[ignore = "an exercise"]
fn a_second_call_in_the_same_reply_or_a_later_turn_gets_only_a_receipt() {
    let scene = scene();
    scene.script_calls([skill("release").and(skill("release"))]);
    scene.script_calls([skill("release")]);

    scene.launch(&[]).input("go\nagain\n").run().success();

    assert_eq!(copies(&scene, BODY), 1);
    let results = scene.model.last_request().results();
    assert_lacks(&results[0], "already loaded");
    for result in &results[1..] {
        assert_has(result, "already loaded");
        assert!(!result.starts_with("Error: "), "{result}");
    }
}

#[test]
#[ignore = "an exercise"]
fn another_skill_still_loads_even_with_the_same_body() {
    let scene = scene();
    scene.write_skill("release-notes", BODY);
    scene.results([skill("release-notes"), skill("release")]);
    assert_eq!(copies(&scene, BODY), 2);
}

#[test]
#[ignore = "an exercise"]
fn a_resumed_session_gets_the_body_again_only_if_it_has_changed() {
    let scene = scene();
    scene.results([skill("release")]);

    let results = scene.launch(&["--continue"]).results([skill("release")]);
    assert_has(&results[1], "already loaded");
    assert_eq!(copies(&scene, BODY), 1);

    scene.write_skill("release", "Sign the tag.");
    scene.launch(&["--continue"]).results([skill("release")]);
    assert_eq!(copies(&scene, "Sign the tag."), 1);
}

#[test]
#[ignore = "an exercise"]
fn the_next_piece_of_a_long_skill_still_loads() {
    let scene = scene();
    scene.write_skill("long", &format!("{}The last rule.", "A rule.\n".repeat(5_000)));
    scene.results([skill("long"), call("skill", json!({ "name": "long", "offset": 30_000 }))]);
    assert_eq!(copies(&scene, "The last rule."), 1);
}
