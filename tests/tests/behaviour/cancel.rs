//! Ctrl-C. Whatever it interrupts here would otherwise outlast the test's deadline.

use tests::*;

const CANCELLED: &str = "The user cancelled your reply, and may have seen its start.";

use crate::steering::steer;

/// A conversation at a terminal, in its first turn.
fn begin(launch: Launch) -> Live {
    let mut live = launch.terminal();
    live.wait_for("> ");
    live.type_line("go");
    live
}

/// Cancels the turn, and shows that the next one works. Gives that one's request.
#[track_caller]
fn cancel_and_go_on(scene: &Scene, mut live: Live) -> Request {
    live.ctrl_c();
    live.wait_for("[cancelled: 1 step");
    live.wait_for("> ");
    scene.script([say("Back again.")]);
    live.type_line("next");
    live.wait_for("Back again.");
    live.finish().success();

    assert_eq!(scene.log().turn_ends(), ["cancelled", "natural-stop"]);
    assert_eq!(scene.model.requests().len(), 2);
    assert_each_extends_the_last(&scene.model.requests());
    scene.model.last_request()
}

#[test]
fn in_a_tool_it_kills_the_command_keeps_its_output_and_starts_no_other() {
    for chapter in from(6) {
        let scene = chapter.scene();
        let tether = scene.tether("tether");
        let slow = format!("echo so far; trap '' INT TERM; {}", tether.around("sleep 300 | cat"));
        scene.script([bash(&slow).and(bash("touch marker"))]);
        let live = begin(scene.launch(&[]).yolo());
        tether.wait_until_started();
        let results = cancel_and_go_on(&scene, live).results();

        tether.wait_until_gone();
        assert_has(&results[0], "so far");
        assert_has(&results[0], "cancelled");
        assert_has(&results[1], "never started");
        assert!(!scene.exists("marker"));
        scene.assert_logs_rebuild_every_request();
    }
}

#[test]
fn in_a_stream_it_drops_the_half_reply_and_its_calls() {
    for chapter in from(6) {
        let scene = chapter.scene();
        scene.script([say("Half of").and(bash("touch marker")).held(&Gate::new())]);
        let mut live = begin(scene.launch(&[]).yolo());
        live.wait_for("Half of");

        let request = cancel_and_go_on(&scene, live);
        assert_eq!(request.user_paragraphs(), ["go", CANCELLED, "next"]);
        assert_lacks(&request.body, "Half of");
        assert!(!scene.exists("marker"));
    }
}

#[test]
fn it_ends_the_wait_for_a_model_that_says_nothing() {
    for chapter in from(6) {
        let scene = chapter.scene();
        let gate = Gate::new();
        scene.script([say("Never sent.").held(&gate)]);
        let live = begin(scene.launch(&[]).env("LLM_STREAM", "0"));
        gate.wait_for(1);
        cancel_and_go_on(&scene, live);
    }
}

#[test]
fn it_ends_the_wait_for_a_retry() {
    for chapter in from(6) {
        let scene = chapter.scene();
        scene.script([http_error(429, "slow down").retry_after(115)]);
        let mut live = begin(scene.launch(&[]));
        live.wait_for("trying again");
        cancel_and_go_on(&scene, live);
    }
}

#[test]
fn at_an_approval_it_denies_the_call_and_the_next_line_is_a_message() {
    for chapter in from(6) {
        let scene = chapter.scene();
        scene.script([bash("touch marker").and(bash("touch ./marker"))]);
        let mut live = begin(scene.launch(&[]));
        live.wait_for("Allow bash?");

        assert_eq!(cancel_and_go_on(&scene, live).user_paragraphs(), ["go", "next"]);
        assert!(!scene.exists("marker"));
        let log = scene.log();
        let decisions = log.data("permission/decision");
        assert!(decisions.len() == 1 && decisions[0]["allowed"] == false);
    }
}

#[test]
fn without_a_line_editor_a_queued_line_is_kept_but_starts_no_turn_after_it() {
    for chapter in from(6) {
        let scene = chapter.scene();
        let gate = Gate::new();
        scene.script([say("Working.").held(&gate)]);
        let mut live = begin(scene.launch(&[]).plain());
        gate.wait_for(1);
        steer(&mut live, "wrong file");

        assert_eq!(
            cancel_and_go_on(&scene, live).user_paragraphs(),
            ["go", CANCELLED, "wrong file", "next"]
        );
    }
}

#[test]
fn at_the_prompt_it_exits() {
    for chapter in from(6) {
        let scene = chapter.scene();
        scene.script([say("Done.")]);
        let mut live = begin(scene.launch(&[]).plain());
        live.wait_for("[natural-stop");
        live.wait_for("> ");
        live.ctrl_c();
        live.wait().exits(130);

        assert_eq!(scene.log().turn_ends(), ["natural-stop"]);
    }
}

#[test]
fn it_ends_a_task_or_a_piped_script_with_130_and_a_log_that_resumes() {
    for chapter in from(6) {
        for task in [&["go"][..], &[]] {
            let scene = chapter.scene();
            let tether = scene.tether("tether");
            scene.script([bash(&tether.around("sleep 300")).and(bash("touch marker"))]);
            let mut live = scene.launch(task).yolo().spawn();
            live.send("go\nnever sent\n");
            tether.wait_until_started();
            live.ctrl_c();
            live.wait().exits(130);
            tether.wait_until_gone();

            scene.script([say("Hello.")]);
            scene.run(&["--yolo", "--continue", "hi"]).success();
            assert_eq!(scene.model.last_request().user_paragraphs(), ["go", "hi"]);
            assert_eq!(scene.log().turn_ends(), ["cancelled", "natural-stop"]);
            assert!(!scene.exists("marker"));
        }
    }
}
