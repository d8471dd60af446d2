//! `/reload` stops a plugin and starts it again, in its place.

use tests::calls::*;
use tests::*;

use crate::{require, scene_in};

fn scene() -> Scene {
    let scene = scene_in(21);
    require(
        converse(&scene, "/help\n").stdout.contains("/reload"),
        "/help lists no command /reload",
    );
    scene
}

fn converse(scene: &Scene, input: &str) -> Outcome {
    scene.launch(&[]).yolo().input(input).run().success()
}

/// What `/plugins` shows after this input.
fn plugins_after(scene: &Scene, input: &str) -> String {
    let stdout = converse(scene, &format!("{input}/plugins\n")).stdout;
    stdout.lines().filter(|line| !line.starts_with('[')).collect::<Vec<_>>().join("\n")
}

#[test]
#[ignore = "an exercise"]
fn the_setup_runs_again_so_changed_instructions_reach_the_model() {
    let scene = scene();
    scene.write("AGENTS.md", "Use tabs.");
    scene.script([write("AGENTS.md", "Use spaces."), say("done").forever()]);
    let outcome = converse(&scene, "a\n/reload instructions\nb\n");
    assert_has(&outcome.stdout, "[reloaded instructions]");
    assert_has(&scene.model.last_request().system, "Use spaces.");
    assert_lacks(&scene.model.last_request().system, "Use tabs.");
}

#[test]
#[ignore = "an exercise"]
fn every_plugin_keeps_its_place_and_its_parts() {
    let scene = scene();
    let input = "/reload local-shell\n/reload tasks\n/reload commands\n/reload local-shell\n";
    assert_eq!(plugins_after(&scene, input), plugins_after(&scene, ""));
}

#[test]
#[ignore = "an exercise"]
fn its_dependents_start_again_and_no_other_plugin_does() {
    let scene = scene();
    let output = || call("job_output", json!({ "id": 1 }));
    scene.script_calls([background("sleep 300")]);
    scene.script_calls([output()]);
    scene.script_calls([output()]);
    converse(&scene, "a\n/reload local-files\nb\n/reload local-shell\nc\n");
    let results = scene.model.last_request().results();
    assert_has(&results[1], "still running");
    assert_has(&results[2], "There is no job 1");
}

#[test]
#[ignore = "an exercise"]
fn a_waiting_plugin_goes_on_waiting() {
    let scene = scene();
    let waiting = plugins_after(&scene, "/unload local-shell\n");
    assert_eq!(plugins_after(&scene, "/unload local-shell\n/reload bash\n"), waiting);
}

#[test]
#[ignore = "an exercise"]
fn a_failed_plugin_is_tried_again_and_a_second_failure_is_reported() {
    let scene = scene();
    // Both `subagent` and `team` want the name `spawn_agent`.
    let outcome = converse(&scene, "/load subagent\n/reload subagent\n");
    assert_eq!(outcome.stderr.matches("`subagent` failed").count(), 2, "{outcome}");
    assert_lacks(&outcome.stdout, "[reloaded");

    let list = plugins_after(&scene, "/load subagent\n/unload team\n/reload subagent\n");
    assert_has(&list, "tool spawn_agent");
    assert_lacks(&list, "failed");
}

#[test]
#[ignore = "an exercise"]
fn a_guard_and_a_plugin_that_is_not_loaded_are_refused() {
    let scene = scene();
    for (name, why) in [("permission", "is required"), ("quiet", "no plugin `quiet` is loaded")] {
        let input = format!("/reload {name}\n");
        let outcome = converse(&scene, &input);
        assert_has(&outcome.stderr, why);
        assert_lacks(&outcome.stdout, "[reloaded");
        assert_eq!(plugins_after(&scene, &input), plugins_after(&scene, ""));
    }
}
