//! Reviewers join a batch, as explorers do.

use tests::calls::*;
use tests::*;

use crate::{require, scene_in};

#[test]
#[ignore = "an exercise"]
fn reviewers_run_together_as_reviewers_and_an_editor_still_runs_alone() {
    let scene = scene_in(30);
    for (role, answer) in [("reviewer", "Sound."), ("explorer", "Seen."), ("editor", "Edited.")] {
        scene.model.script_for(&format!("Your role is {role}"), [say(answer).forever()]);
    }
    let roles = ["reviewer", "explorer", "reviewer", "editor", "reviewer"];

    let results = scene.results([together(roles.map(|role| spawn_agent(role, "Look.")))]);

    let log = scene.log();
    let order = log.types_of(&["tool/"]).join(" ").replace("tool/", "");
    require(order.starts_with("call call"), "a reviewer runs alone");
    assert_eq!(order, "call call call result result result call result call result");
    assert_eq!(results, ["Sound.", "Seen.", "Sound.", "Edited.", "Sound."]);
}
