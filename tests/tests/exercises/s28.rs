//! `SubagentStop` can send a child back to work.

use tests::calls::*;
use tests::*;

use crate::{require, scene_in};

/// Both hooks keep what they are sent. The one for editors then runs `command`.
fn scene(command: &str) -> Scene {
    let scene = scene_in(28);
    let for_editors = json!({ "type": "command", "command": format!("cat >> ../sent; {command}") });
    scene.user_settings(json!({ "hooks": {
        "SubagentStop": [{ "matcher": "editor|lead", "hooks": [for_editors] }],
        "Stop": [{ "hooks": [{ "type": "command", "command": "cat >> ../sent" }] }],
    } }));
    let warnings = scene.run(&["--trust", "--show-prompt"]).success().stderr;
    require(!warnings.contains("never run"), "the settings know no event SubagentStop");
    scene
}

fn sent(scene: &Scene, field: &str) -> Vec<Value> {
    let read = |line: &str| serde_json::from_str::<Value>(line).unwrap()[field].clone();
    scene.read("../sent").lines().map(read).collect()
}

#[test]
#[ignore = "an exercise"]
fn an_objection_sends_the_matching_child_back_to_work() {
    let scene = scene("test -e notes || { echo Write the notes. >&2; exit 2; }");
    scene.model.script_for(EXPLORER, [say("Seen.")]);
    scene.model.script_for(EDITOR, [say("Done."), write("notes", "Edited."), say("Noted.")]);
    let results = scene.results([spawn_agent("explorer", "Look."), spawn_agent("editor", "Edit.")]);

    assert_eq!(results, ["Seen.", "Noted."]);
    assert_has(&scene.model.requests_for(EDITOR)[1].body, "Write the notes.");
    assert_eq!(sent(&scene, "hook_event_name"), ["SubagentStop", "SubagentStop", "Stop"]);
    assert_eq!(sent(&scene, "agent_type")[..2], ["editor", "editor"]);
    assert_eq!(sent(&scene, "stop_hook_active"), [false, true, false]);
    assert_eq!(sent(&scene, "last_assistant_message"), ["Done.", "Noted.", "done"]);
}

#[test]
#[ignore = "an exercise"]
fn it_holds_a_child_eight_times_and_then_the_parent_is_told() {
    let scene = scene("exit 2");
    scene.model.script_for(EDITOR, [say("Done.").forever()]);

    assert_has(&scene.result(spawn_agent("editor", "Edit.")), "stopped short");
    assert_eq!(scene.model.requests_for(EDITOR).len(), 9);
}
