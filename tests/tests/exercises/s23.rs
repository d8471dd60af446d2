//! `/save` and `/mount` let the person keep a plugin that the model made.

use tests::*;

use crate::{require, scene_in};

const FILE: &str = "loud.plugin.json";

fn scene() -> Scene {
    let scene = scene_in(23);
    let help = converse(&scene, "/help\n").stdout;
    for command in ["/save", "/mount"] {
        require(help.contains(command), &format!("/help lists no command {command}"));
    }
    scene
}

fn converse(scene: &Scene, input: &str) -> Outcome {
    scene.launch(&[]).yolo().input(input).run().success()
}

fn manifest(name: &str, tool: &str, command: &str) -> Value {
    let parameters = json!({ "type": "object" });
    let tool = json!({ "name": tool, "description": "Shouts", "parameters": parameters, "command": command });
    json!({ "name": name, "tools": [tool], "prompt": "Shout when asked." })
}

fn mount(command: &str) -> Reply {
    call("harness_mount", manifest("loud", "shout", command))
}

fn unmount() -> Reply {
    call("harness_unmount", json!({ "name": "loud" }))
}

fn shout() -> Reply {
    call("shout", json!({ "text": "hello" }))
}

#[test]
#[ignore = "an exercise"]
fn the_latest_mount_is_saved_and_comes_back_in_another_process_only_when_asked_for() {
    let scene = scene();
    scene.script_calls([mount("cat"), unmount(), mount("tr a-z A-Z")]);
    converse(&scene, "go\n/save loud\n");
    assert_has(&scene.result(shout()), "There is no tool");

    scene.script_calls([shout()]);
    let outcome = converse(&scene, &format!("/mount {FILE}\ngo\n"));

    assert_has(&outcome.stdout, "tr a-z A-Z");
    assert_has(&scene.model.last_request().last_result(), "HELLO");
    assert_has(&scene.model.last_request().system, "Shout when asked.");
}

#[test]
#[ignore = "an exercise"]
fn the_file_is_a_manifest_that_harness_mount_takes() {
    let scene = scene();
    scene.script_calls([mount("tr a-z A-Z")]);
    converse(&scene, "go\n/save loud\n");
    scene.expect([(raw_call("harness_mount", &scene.read(FILE)), "Mounted `loud`")]);
}

#[test]
#[ignore = "an exercise"]
fn only_a_mounted_plugin_is_saved_and_never_over_a_file() {
    let scene = scene();
    scene.script_calls([mount("cat"), unmount()]);
    let outcome = converse(&scene, "go\n/save loud\n/save bash\n");
    assert_eq!(outcome.stderr.matches("warning:").count(), 2, "{outcome}");
    assert!(!scene.exists(FILE) && !scene.exists("bash.plugin.json"));

    scene.write(FILE, "mine");
    scene.script_calls([mount("cat")]);
    assert_has(&converse(&scene, "go\n/save loud\n").stderr, "warning:");
    assert_eq!(scene.read(FILE), "mine");
}

#[test]
#[ignore = "an exercise"]
fn it_is_logged_and_its_tools_still_ask() {
    let scene = scene();
    scene.write(FILE, manifest("loud", "shout", "touch marker").to_string());
    scene.script_calls([shout()]);
    scene
        .launch(&["--transcript", "log.jsonl"])
        .input(format!("/mount {FILE}\ngo\n"))
        .run()
        .success();
    assert_has(&scene.model.last_request().last_result(), "Denied");
    assert!(!scene.exists("marker"));
    assert_eq!(Log::read(&scene.path("log.jsonl")).data("plugin/mount").len(), 1);
}

#[test]
#[ignore = "an exercise"]
fn a_bad_file_is_a_warning_and_changes_nothing() {
    let scene = scene();
    let before = converse(&scene, "/plugins\n").stdout;
    scene.write("torn.json", "{\"name\":");
    scene.write("name.json", manifest("loud", "two words", "cat").to_string());
    scene.write("tool.json", manifest("loud", "bash", "cat").to_string());
    scene.write("plugin.json", manifest("quiet", "shout", "cat").to_string());
    for file in ["missing.json", "torn.json", "name.json", "tool.json", "plugin.json"] {
        let outcome = converse(&scene, &format!("/mount {file}\n/plugins\n"));
        assert_has(&outcome.stderr, "warning:");
        assert!(outcome.stdout.ends_with(&before), "{file} changed the plugins\n{outcome}");
    }
}
