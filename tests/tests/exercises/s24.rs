//! A project's file that is not trusted can still make the agent more careful.

use tests::*;

use crate::{require, scene_in};

fn scene() -> Scene {
    let probe = scene_in(24);
    probe.project_settings(json!({ "plan": true }));
    let is_plan = probe.launch(&[]).results([bash("true")])[0].contains("plan mode");
    require(is_plan, "`plan` in a file that is not trusted does nothing");
    scene_in(24)
}

/// The line of `--show-settings` that gives the number of steps, if any does.
fn max_steps(scene: &Scene) -> Option<String> {
    let shown = scene.run(&["--show-settings"]).success().stdout;
    let mut rows = shown.lines().filter(|row| !row.contains("(overridden)"));
    let value = rows.find_map(|row| row.strip_prefix("max-steps = "))?;
    value.split(' ').next().map(String::from)
}

#[test]
#[ignore = "an exercise"]
fn plan_mode_is_taken_but_a_flag_wins_and_the_file_stays_untrusted() {
    let scene = scene();
    scene.user_settings(json!({ "yolo": true }));
    scene.project_settings(json!({ "plan": true }));

    scene.launch(&[]).expect([(bash("touch marker"), "plan mode")]);
    scene.launch(&["--yolo"]).expect([(bash("true"), "[exit code 0]")]);
    assert_has(&scene.run(&[]).success().stderr, "pass --trust");
}

#[test]
#[ignore = "an exercise"]
fn nothing_that_could_loosen_is_taken() {
    let scene = scene();
    scene.project_settings(json!({ "max-steps": 9, "allow": ["bash"], "sandbox": true }));
    scene.launch(&[]).expect([(bash("touch marker"), "needs approval")]);

    scene.user_settings(json!({ "plan": true }));
    scene.project_settings(json!({ "plan": false }));
    scene.launch(&[]).expect([(bash("touch marker"), "plan mode")]);
}

#[test]
#[ignore = "an exercise"]
fn the_number_of_steps_can_only_go_down() {
    let scene = scene();
    for (user, project, expected) in [
        (json!({}), 49, Some("49")),
        (json!({}), 51, None),
        (json!({ "max-steps": 80 }), 60, Some("60")),
        (json!({ "max-steps": 10 }), 20, Some("10")),
    ] {
        scene.user_settings(user);
        scene.project_settings(json!({ "max-steps": project }));
        assert_eq!(max_steps(&scene).as_deref(), expected, "the project asks for {project}");
    }
}
