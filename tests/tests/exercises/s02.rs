//! The `ask_user` tool.

use tests::*;

use crate::{require_tool, scene_in};

fn scene() -> Scene {
    require_tool(2, "ask_user");
    scene_in(2)
}

fn ask(question: &str) -> Reply {
    call("ask_user", json!({ "question": question }))
}

#[track_caller]
fn assert_error(result: &str, part: &str) {
    assert!(result.starts_with("Error: "), "this should be an error result: {result}");
    assert_has(result, part);
}

#[test]
#[ignore = "an exercise"]
fn the_question_is_shown_whole_and_the_next_line_is_its_result() {
    let scene = scene();
    let question = format!("{}Which port?", "There are many ports. ".repeat(20));
    scene.script_calls([ask(&question).and(ask("Which host?"))]);

    let outcome = scene.launch(&[]).input("go\n8080\nlocalhost\n").run().success();

    assert_has(&outcome.stdout, &question);
    let request = scene.model.last_request();
    assert_eq!(request.results(), ["8080", "localhost"]);
    assert_eq!(request.user_texts(), ["go"]);
    let tools = request.json()["tools"].clone();
    let position = request.tools.iter().position(|name| name == "ask_user").unwrap();
    let schema = &tools[position]["function"]["parameters"];
    assert_eq!(schema["required"], json!(["question"]));
    assert_eq!(schema["properties"]["question"]["type"], "string");
}

#[test]
#[ignore = "an exercise"]
fn a_blank_line_and_the_end_of_input_are_no_answer() {
    let scene = scene();
    scene.script_calls([ask("Which port?"), ask("Are you there?")]);
    scene.launch(&[]).input("go\n \n").run().success();
    let results = scene.model.last_request().results();
    assert_error(&results[0], "no answer");
    assert_error(&results[1], "no answer");
}

#[test]
#[ignore = "an exercise"]
fn a_bad_call_is_told_why_and_uses_up_no_line() {
    let scene = scene();
    let [missing, number] = [json!({}), json!({ "question": 7 })].map(|it| call("ask_user", it));
    scene.script_calls([missing, number, call("phone", json!({})), ask("Which port?")]);

    scene.launch(&[]).input("go\n8080\n").run().success();

    let results = scene.model.last_request().results();
    assert_error(&results[0], "question");
    assert_error(&results[1], "question");
    assert_error(&results[2], "ask_user");
    assert_error(&results[2], "bash");
    assert_eq!(results[3], "8080");
}
