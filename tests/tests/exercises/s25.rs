//! Under `--json`, a program on the other end of the pipes can answer a question.

use tests::*;

use crate::{require, scene_in};

const QUESTION: &str = r#""question""#;

fn scene() -> Scene {
    let scene = scene_in(25);
    scene.script_calls([bash("touch marker")]);
    let printed = scene.run(&["--json", "go"]).success().stdout;
    require(printed.contains(QUESTION), "--json prints no line of the type `question`");
    assert!(!scene.exists("marker"), "the end of the input must deny the call");
    scene
}

/// Starts a run in which the model calls this command, and waits for the question.
fn asked(scene: &Scene, command: &str) -> Live {
    scene.script_calls([bash(command)]);
    let mut live = scene.launch(&["--json", "go"]).spawn();
    live.wait_for(QUESTION);
    live
}

fn lines(outcome: &Outcome) -> Vec<Value> {
    outcome.stdout.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

#[test]
#[ignore = "an exercise"]
fn the_question_shows_the_command_and_a_yes_runs_it() {
    let scene = scene();
    let mut live = asked(&scene, "touch \"made\"");
    live.type_line(r#"{"answer":"y"}"#);
    let lines = lines(&live.wait().success());

    let question = lines.iter().find(|line| line["type"] == "question").unwrap();
    assert_has(question["data"]["text"].as_str().unwrap(), "touch \"made\"");
    assert!(scene.exists("made"));
}

#[test]
#[ignore = "an exercise"]
fn a_no_gives_the_model_its_reason() {
    let scene = scene();
    let mut live = asked(&scene, "touch marker");
    live.type_line(r#"{ "answer": "n too risky" }"#);
    live.wait().success();

    assert!(!scene.exists("marker"));
    assert_has(&scene.model.last_request().last_result(), "said no: too risky");
}

#[test]
#[ignore = "an exercise"]
fn any_other_line_denies_the_call() {
    let scene = scene();
    for line in ["y", r#""y""#, r#"{"answer":true}"#, "/help"] {
        let mut live = asked(&scene, "touch marker");
        live.type_line(line);
        live.wait().success();
        assert!(!scene.exists("marker"), "{line} counted as a yes");
    }
}

#[test]
#[ignore = "an exercise"]
fn ctrl_c_ends_the_wait() {
    let scene = scene();
    let mut live = asked(&scene, "touch marker");
    live.ctrl_c();
    let lines = lines(&live.wait().exits(130));

    assert_eq!(lines.last().unwrap()["data"]["outcome"], "cancelled");
    assert!(!scene.exists("marker"));
}
