//! The `notes` plugin: a tool, a section and a command.

use tests::*;

use crate::{require, scene_in};

/// The row of `/plugins` for `notes`.
fn row(scene: &Scene, profile: &str) -> Option<String> {
    let outcome = scene.launch(&["--profile", profile]).input("/plugins\n").run().success();
    outcome.stdout.lines().find(|row| row.starts_with("notes ")).map(String::from)
}

fn scene() -> Scene {
    let scene = scene_in(14);
    require(row(&scene, "full").is_some(), "/plugins lists no plugin `notes`");
    scene
}

fn remember(text: &str) -> Reply {
    call("remember", json!({ "text": text }))
}

#[test]
#[ignore = "an exercise"]
fn one_plugin_of_the_full_profile_owns_all_three_parts() {
    let scene = scene();
    let parts = row(&scene, "full").unwrap();
    for part in ["tool remember", "section notes", "/notes"] {
        assert_has(&parts, part);
    }
    scene.write("NOTES.md", "- Use tabs.\n");
    for profile in ["minimal", "readonly"] {
        assert_eq!(row(&scene, profile), None);
        scene.launch(&["--profile", profile]).results([]);
        let request = scene.model.last_request();
        assert!(!request.tools.contains(&"remember".into()));
        assert_lacks(&request.system, "Use tabs.");
    }
}

#[test]
#[ignore = "an exercise"]
fn a_note_reaches_the_prompt_of_the_next_process_and_not_of_this_one() {
    let scene = scene();
    scene.results([remember("Use tabs."), remember("Test first.")]);
    assert_eq!(scene.read("NOTES.md"), "- Use tabs.\n- Test first.\n");
    assert_each_extends_the_last(&scene.model.requests());
    scene.results([]);
    assert_has(&scene.model.last_request().system, "- Use tabs.\n- Test first.");
}

#[test]
#[ignore = "an exercise"]
fn a_note_gets_its_own_line_after_what_the_person_wrote() {
    let scene = scene();
    scene.write("NOTES.md", "# Mine");
    scene.result(remember("Use tabs."));
    assert_eq!(scene.read("NOTES.md"), "# Mine\n- Use tabs.\n");
}

#[test]
#[ignore = "an exercise"]
fn remembering_needs_approval() {
    let scene = scene();
    scene.launch(&[]).expect([(remember("Use tabs."), "Denied")]);
    assert!(!scene.exists("NOTES.md"));
}

#[test]
#[ignore = "an exercise"]
fn the_command_shows_the_file_as_it_is_by_then() {
    let scene = scene();
    scene.script_calls([bash("seq 41 42 > NOTES.md")]);
    let outcome = scene.launch(&[]).yolo().input("/notes\ngo\n/notes\n").run().success();
    assert_eq!(outcome.stdout.matches("There are no notes.").count(), 1, "{outcome}");
    assert_has(&outcome.stdout, "41\n42");
}
