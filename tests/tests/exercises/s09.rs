//! Roles from `.agents/roles/NAME.md`.

use tests::calls::*;
use tests::*;

use crate::{require, scene_in};

const DUTY: &str = "Report only the failures.";

fn write_role(scene: &Scene, name: &str, field: &str) {
    scene.write(&format!(".agents/roles/{name}.md"), format!("---\n{field}\n---\n{DUTY}\n"));
}

fn scene() -> Scene {
    let [probe, scene] = [scene_in(9), scene_in(9)];
    write_role(&probe, "tester", "tools: read, bash");
    probe.results([]);
    let tools = probe.model.last_request().json()["tools"].to_string();
    require(
        tools.contains("\"tester\""),
        "spawn_agent does not offer .agents/roles/tester.md as a role",
    );
    write_role(&scene, "tester", "tools: read, bash");
    scene
}

#[test]
#[ignore = "an exercise"]
fn the_child_gets_the_files_body_and_only_its_tools() {
    let scene = scene();
    scene.model.script_for(DUTY, [bash("touch ran").and(write("marker", "")), say("None fail.")]);

    assert_has(&scene.result(spawn_agent("tester", "Test it.")), "None fail.");

    let mut tools = scene.model.requests_for(DUTY).remove(0).tools;
    tools.sort();
    assert_eq!(tools, ["bash", "read"]);
    assert!(scene.exists("ran") && !scene.exists("marker"));
}

#[test]
#[ignore = "an exercise"]
fn listing_a_tool_does_not_approve_it() {
    let scene = scene();
    scene.model.script_for(DUTY, [bash("touch marker"), say("I may not.")]);
    scene.launch(&[]).expect([(spawn_agent("tester", "Test it."), "I may not.")]);
    assert!(!scene.exists("marker"));
}

#[test]
#[ignore = "an exercise"]
fn a_bad_file_is_skipped_with_a_warning_and_the_other_roles_still_work() {
    let scene = scene();
    write_role(&scene, "boss", "tools: read, spawn_agent");
    write_role(&scene, "idler", "about: nothing");
    write_role(&scene, "explorer", "tools: bash");
    scene.model.script_for(DUTY, [say("Tested.")]);
    scene.model.script_for(EXPLORER, [say("Explored.")]);
    let roles = ["boss", "idler", "stranger", "tester", "explorer"];
    scene.script_calls(roles.map(|role| spawn_agent(role, "Do it.")));

    let outcome = scene.run(&["go"]).success();

    for file in ["boss.md", "idler.md", "explorer.md"] {
        assert_has(&outcome.stderr, file);
    }
    let results = scene.model.last_request().results();
    assert!(results[..3].iter().all(|result| result.starts_with("Error: ")), "{results:#?}");
    assert_eq!(results[3..], ["Tested.", "Explored."]);
    assert!(!scene.model.requests_for(EXPLORER)[0].tools.contains(&"bash".into()));
}
