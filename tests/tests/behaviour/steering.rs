//! What is typed at a terminal: pastes, long lines, and lines that come during a turn.

use tests::*;

/// Types a line during a turn, and waits until the harness has it.
pub fn steer(live: &mut Live, line: &str) {
    live.type_line(line);
    live.wait_for("(queued");
}

#[test]
fn a_paste_is_one_message_even_if_it_starts_like_a_command() {
    for chapter in from(6) {
        let scene = chapter.scene();
        scene.script([say("Read it.")]);
        let mut live = scene.launch(&[]).terminal();
        live.wait_for("> ");
        live.enter_paste("/exit\r    fails with\r\rthis error");
        live.wait_for("`/exit` is sent as text");
        live.wait_for("[natural-stop");
        live.finish().success();

        assert_eq!(
            scene.model.last_request().user_texts(),
            ["/exit\n    fails with\n\nthis error"]
        );
    }
}

#[test]
fn a_paste_of_nothing_but_commands_runs_each_in_order() {
    for chapter in from(6) {
        let scene = chapter.scene();
        let mut live = scene.launch(&[]).terminal();
        live.wait_for("> ");
        live.enter_paste("/usage\r\r/help\r/exit");
        live.wait_for("0 steps");
        live.wait_for("list the commands");
        live.wait().success();

        assert!(scene.model.requests().is_empty());
    }
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "the limit on a line is Linux's")]
fn a_line_that_the_terminal_cut_is_refused_and_the_longest_whole_one_is_sent() {
    for chapter in from(6) {
        let scene = chapter.scene();
        scene.script([say("Read it.")]);
        let mut live = scene.launch(&[]).plain().terminal();
        live.wait_for("> ");
        live.type_line(&"x".repeat(5000));
        live.wait_for("not sent");
        live.wait_for("> ");
        live.type_line(&"y".repeat(4094));
        live.wait_for("[natural-stop");
        live.finish().success();

        assert_eq!(scene.model.last_request().user_texts(), ["y".repeat(4094)]);
    }
}

#[test]
fn lines_typed_during_a_call_join_the_next_step_in_order_after_every_result() {
    for chapter in from(6) {
        let scene = chapter.scene();
        let latch = scene.latch("latch");
        scene.script([bash(&latch.command()).and(bash("echo second")), say("Heard.")]);
        let mut live = scene.launch(&["go"]).yolo().terminal();
        live.wait_for("* bash");
        steer(&mut live, "use tabs");
        steer(&mut live, "and be brief");
        latch.release();
        live.wait().success();

        let request = scene.model.last_request();
        assert_eq!(request.user_paragraphs(), ["go", "use tabs", "and be brief"]);
        assert!(matches!(request.messages[2..4], [Message::Result { .. }, Message::Result { .. }]));
        assert_eq!(scene.log().turn_ends(), ["natural-stop"]);
        scene.assert_logs_rebuild_every_request();
        assert_each_extends_the_last(&scene.model.requests());
    }
}

/// Starts a conversation, and types `line` while the model's first reply is on its way.
fn typed_during(scene: &Scene, flags: &[&str], reply: Reply, line: &str) -> Live {
    let gate = Gate::new();
    scene.script([reply.held(&gate)]);
    let mut live = scene.launch(flags).terminal();
    live.wait_for("> ");
    live.type_line("go");
    gate.wait_for(1);
    steer(&mut live, line);
    scene.script([say("Heard.")]);
    gate.open();
    live
}

#[test]
fn a_line_typed_during_the_last_reply_is_answered_once_however_that_reply_ends() {
    let cases: [(&[&str], Reply, &[&str]); 3] = [
        (&[], say("Done."), &["natural-stop"]),
        (&["--max-steps", "1"], say("Done."), &["max-steps", "natural-stop"]),
        (&[], http_error(400, "no"), &["error", "natural-stop"]),
    ];
    for chapter in from(6) {
        for (flags, reply, ends) in &cases {
            let scene = chapter.scene();
            let mut live = typed_during(&scene, flags, reply.clone(), "say hi");
            live.wait_for("Heard.");
            live.finish().success();

            assert_eq!(scene.model.last_request().user_paragraphs(), ["go", "say hi"]);
            assert_eq!(scene.log().turn_ends(), *ends);
        }
    }
}

#[test]
fn a_command_typed_during_a_turn_waits_for_its_end_and_is_not_sent() {
    for chapter in from(6) {
        let scene = chapter.scene();
        typed_during(&scene, &[], say("Done."), "/exit").wait().success();

        assert_eq!(scene.model.requests().len(), 1);
        assert_eq!(scene.log().turn_ends(), ["natural-stop"]);
    }
}

#[test]
fn a_line_that_a_one_turn_run_had_no_step_for_is_kept_for_the_resume() {
    for chapter in from(6) {
        let scene = chapter.scene();
        let gate = Gate::new();
        scene.script([say("Done.").held(&gate), say("Heard.")]);
        let mut live = scene.launch(&["--max-steps", "1", "go"]).terminal();
        gate.wait_for(1);
        steer(&mut live, "say hi");
        gate.open();
        live.wait().exits(3);

        scene.run(&["--continue", "well?"]).success();
        assert_eq!(scene.model.last_request().user_paragraphs(), ["go", "say hi", "well?"]);
    }
}
