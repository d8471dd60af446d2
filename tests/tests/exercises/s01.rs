//! `/undo` takes back a turn.

use tests::*;

use crate::{require, scene_in};

fn converse(input: &str, replies: impl IntoIterator<Item = Reply>) -> (Scene, Outcome) {
    let scene = scene_in(1);
    let probe = scene.launch(&[]).input("/undo\n").run();
    require(!probe.stderr.contains("no command /undo"), "s01 has no command /undo");
    scene.script(replies);
    let outcome = scene.launch(&[]).input(input).run().success();
    (scene, outcome)
}

fn user(text: &str) -> Message {
    Message::User(text.into())
}

fn assistant(text: &str) -> Message {
    Message::Assistant { text: text.into(), calls: Vec::new() }
}

#[test]
#[ignore = "an exercise"]
fn each_undo_takes_back_one_input_and_its_reply() {
    let input = "a\nb\nc\n/undo\n/undo\nd\n";
    let (scene, outcome) = converse(input, ["A", "B", "C", "D"].map(say));
    assert_eq!(scene.model.last_request().messages, [user("a"), assistant("A"), user("d")]);
    assert_lacks(&outcome.to_string(), "nothing to undo");
}

#[test]
#[ignore = "an exercise"]
fn undoing_a_turn_that_failed_keeps_the_turn_before_it() {
    let replies = [say("A"), http_error(400, "refused"), say("C")];
    let (scene, _) = converse("a\nb\n/undo\nc\n", replies);
    assert_eq!(scene.model.last_request().messages, [user("a"), assistant("A"), user("c")]);
}

#[test]
#[ignore = "an exercise"]
fn with_no_turn_left_it_says_so_and_the_conversation_goes_on() {
    let (scene, outcome) = converse("a\n/undo\n/undo\nb\n", ["A", "B"].map(say));
    assert_has(&outcome.to_string(), "nothing to undo");
    assert_eq!(scene.model.last_request().messages, [user("b")]);
}

#[test]
#[ignore = "an exercise"]
fn help_lists_the_command() {
    assert_has(&converse("/help\n", []).1.stdout, "/undo");
}
