//! A task whose check passes before the agent has done anything is refused.

use tests::calls::*;
use tests::*;

use crate::{require, scene_in};

fn add_task(scene: &Scene, name: &str, check: &str) {
    scene.write(&format!("tasks/{name}/task.md"), "Make the file `done`.");
    scene.write(&format!("tasks/{name}/workspace/given.txt"), "given");
    scene.write(&format!("tasks/{name}/check.sh"), check);
}

fn eval(scene: &Scene) -> Outcome {
    scene.run(&["--eval", "tasks", "--yolo", "--trials", "2"])
}

fn scene() -> Scene {
    let probe = scene_in(29);
    add_task(&probe, "easy", "true");
    probe.script([say("Done.").forever()]);
    require(!eval(&probe).stdout.contains("2/2"), "a check that cannot fail gets a full score");
    scene_in(29)
}

#[test]
#[ignore = "an exercise"]
fn such_a_task_is_named_before_any_request_for_any_task() {
    let scene = scene();
    add_task(&scene, "sound", "test -e done");
    add_task(&scene, "too-easy", "test -e given.txt");

    let outcome = eval(&scene).exits(2);

    assert_has(&outcome.stderr, "too-easy");
    assert_eq!(scene.model.requests().len(), 0);
}

#[test]
#[ignore = "an exercise"]
fn the_first_check_runs_once_leaves_no_trace_and_is_not_a_trial() {
    let scene = scene();
    let runs = scene.path("runs");
    add_task(&scene, "sound", &format!("echo >>'{}'; touch hint; test -e done", runs.display()));
    for _ in 0..2 {
        scene.script_calls([glob("*").and(write("done", ""))]);
    }

    assert_has(&eval(&scene).success().stdout, "2/2");

    assert_eq!(scene.read("runs").lines().count(), 3);
    assert!(
        scene.model.requests().iter().all(|request| !request.results().concat().contains("hint"))
    );
    assert!(!scene.exists("tasks/sound/workspace/hint"));
}

#[test]
#[ignore = "an exercise"]
fn it_runs_where_any_check_runs_and_gets_no_secret() {
    let scene = scene();
    add_task(&scene, "nosy", r#"test -n "$MY_API_KEY" || test -e done"#);
    scene.script_calls([write("done", "")]);
    let launch = scene.launch(&["--eval", "tasks"]).env("MY_API_KEY", "not-a-real-key");
    launch.yolo().run().success();
}
