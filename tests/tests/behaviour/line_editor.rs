//! The terminal front end's input, on a pseudo-terminal. In what a test waits to see, `|` is the cursor.

use std::os::unix::fs::PermissionsExt;

use tests::calls::*;
use tests::*;

const LEFT: &str = "\x1b[D";
const UP: &str = "\x1b[A";
const HOME: &str = "\x01";
const BACKSPACE: &str = "\x7f";
const ALT_ENTER: &str = "\x1b\r";
const HISTORY: &str = "../home/.config/harness/history";

/// A conversation that waits for its first message. The model answers any with "Heard."
fn at_the_prompt(scene: &Scene) -> Live {
    scene.script([say("Heard.").forever()]);
    let mut live = scene.launch(&[]).terminal();
    live.wait_to_see("> |");
    live
}

/// Presses Enter, leaves, and gives the message that the model was sent.
#[track_caller]
fn sent(scene: &Scene, mut live: Live) -> String {
    live.send("\r");
    live.wait_for("[natural-stop");
    live.finish().success();
    let texts = scene.model.last_request().user_texts();
    assert_eq!(texts.len(), 1, "{texts:?}");
    texts[0].clone()
}

#[test]
fn the_cursor_moves_and_keys_edit_where_it_is() {
    for chapter in from(25) {
        let scene = chapter.scene();
        let mut live = at_the_prompt(&scene);
        live.send(format!("the tesst{LEFT}{BACKSPACE}"));
        live.wait_to_see("> the tes|t");
        live.send(format!("{HOME}fix "));
        live.wait_to_see("> fix |the test");
        assert_eq!(sent(&scene, live), "fix the test");
    }
}

#[test]
fn a_wide_character_takes_two_columns_and_one_backspace() {
    for chapter in from(25) {
        let scene = chapter.scene();
        let mut live = at_the_prompt(&scene);
        live.send(format!("你好吗世界{LEFT}{LEFT}{BACKSPACE}"));
        live.wait_to_see("> 你好|世界");
        assert_eq!(live.window().screen().cursor_position().1, 6);
        assert_eq!(sent(&scene, live), "你好世界");
    }
}

#[test]
fn a_byte_that_is_not_text_costs_nothing_that_was_typed() {
    for chapter in from(25) {
        let scene = chapter.scene();
        let mut live = at_the_prompt(&scene);
        live.send(b"caf\xff");
        live.wait_to_see("> caf|");
        live.send("e");
        live.wait_to_see("> cafe|");
        assert_eq!(sent(&scene, live), "cafe");
    }
}

#[test]
fn a_paste_waits_for_enter_and_is_one_message_however_long_its_lines() {
    for chapter in from(25) {
        let scene = chapter.scene();
        let mut live = at_the_prompt(&scene);
        let long = "x".repeat(100_000);
        live.paste(&format!("{long}\r/exit\r\tlast"));
        live.send(" and typed");
        live.wait_to_see("last and typed|");
        assert!(scene.model.requests().is_empty());
        assert_eq!(sent(&scene, live), format!("{long}\n/exit\n\tlast and typed"));
    }
}

#[test]
fn a_paste_past_the_limit_is_refused_and_the_editor_goes_on() {
    for chapter in only(25) {
        let scene = chapter.scene();
        let mut live = at_the_prompt(&scene);
        live.enter_paste(&("x\r".repeat(1 << 19) + "x"));
        live.wait_for("not sent: the line editor takes 1 MiB");
        live.send("short");
        assert_eq!(sent(&scene, live), "short");
    }
}

#[test]
fn alt_enter_or_a_backslash_starts_another_line() {
    for chapter in from(25) {
        let scene = chapter.scene();
        let mut live = at_the_prompt(&scene);
        live.send(format!("one{ALT_ENTER}two\\\rthree"));
        live.wait_to_see("> one\n  two\n  three|");
        assert_eq!(sent(&scene, live), "one\ntwo\nthree");
    }
}

#[test]
fn tab_completes_a_command() {
    for chapter in from(25) {
        let scene = chapter.scene();
        let mut live = at_the_prompt(&scene);
        live.send("/usa\t\r");
        live.wait_for("0 steps");
        live.finish().success();
    }
}

#[test]
fn the_history_is_private_outlasts_the_run_and_omits_a_line_that_starts_with_a_space() {
    for chapter in from(25) {
        let scene = chapter.scene();
        let mut live = at_the_prompt(&scene);
        for line in [format!("two{ALT_ENTER}lines"), " a secret".into()] {
            live.type_line(&line);
            live.wait_for("[natural-stop");
        }
        live.finish().success();
        assert_eq!(scene.path(HISTORY).metadata().unwrap().permissions().mode() & 0o777, 0o600);

        let mut live = at_the_prompt(&scene);
        live.send(UP);
        assert_eq!(sent(&scene, live), "two\nlines");
    }
}

#[test]
fn a_history_that_cannot_be_kept_is_one_warning() {
    for chapter in from(25) {
        let scene = chapter.scene();
        scene.write(&format!("{HISTORY}/in-the-way"), "");
        let mut live = at_the_prompt(&scene);
        live.type_line("hello");
        live.wait_for("Heard.");
        assert_eq!(live.finish().success().stdout.matches("the history is not kept").count(), 1);
    }
}

#[test]
fn a_half_typed_line_survives_streaming_text_and_then_steers() {
    for chapter in from(25) {
        let (scene, gate) = (chapter.scene(), Gate::new());
        let latch = scene.latch("latch");
        scene.script([
            say("First line.\nHalf of").and(bash(&latch.command())).held(&gate),
            say("Heard."),
        ]);
        let mut live = scene.launch(&["go"]).yolo().terminal();
        live.wait_to_see("First line.\nHalf of");
        live.send("use ta");
        live.wait_to_see("» use ta|");
        gate.open();
        live.wait_to_see("First line.\nHalf of\n* bash");
        let shown = live.wait_to_see("» use ta|");
        assert_eq!(shown.matches("use ta").count(), 1, "{shown}");
        live.send("bs\r");
        live.wait_to_see("> use tabs\n(queued for the next step)");
        latch.release();
        live.wait().success();

        assert_eq!(scene.model.last_request().user_texts(), ["go", "use tabs"]);
    }
}

#[test]
fn a_line_begun_before_a_question_does_not_answer_it_and_an_answer_is_not_history() {
    for chapter in from(25) {
        let (scene, gate) = (chapter.scene(), Gate::new());
        scene.script_calls([bash("touch marker").held(&gate)]);
        let mut live = scene.launch(&["go"]).terminal();
        gate.wait_for(1);
        live.send("y");
        live.wait_to_see("» y|");
        gate.open();
        live.wait_to_see("A question is waiting");
        live.send("\r");
        live.wait_to_see("? |");
        live.send(format!("not that{HOME}n \r"));
        live.wait().success();

        assert!(!scene.exists("marker"));
        let request = scene.model.last_request();
        assert_has(&request.last_result(), "said no: not that");
        assert_eq!(request.user_texts(), ["go", "y"]);
        assert_lacks(&scene.read(HISTORY), "not that");
    }
}

#[test]
fn what_a_member_does_waits_until_the_question_is_answered() {
    for chapter in from(25) {
        let (scene, first, second) = (chapter.scene(), Gate::new(), Gate::new());
        let replies = [glob("*.late").held(&first), say("None.").held(&second)];
        scene.model.script_for(&named("ann"), replies);
        scene.script_calls([member("ann", "explorer").and(bash("touch marker")), receive()]);
        let mut live = scene.launch(&["go"]).terminal();
        live.wait_to_see("? |");
        first.open();
        second.wait_for(1);
        live.send("y");
        assert_lacks(&live.wait_to_see("? y|"), "*.late");
        live.send("\r");
        live.wait_to_see("? y\n  ann * glob *.late");
        second.open();
        live.wait().success();
    }
}

#[test]
fn ctrl_c_clears_a_line_then_cancels_the_turn_and_at_the_prompt_leaves_the_second_time() {
    for chapter in from(25) {
        let scene = chapter.scene();
        scene.script([say("Working").held(&Gate::new())]);
        let mut live = scene.launch(&[]).terminal();
        live.wait_to_see("> |");
        live.send("go\rnever mind");
        live.wait_to_see("Working");
        live.wait_to_see("» never mind|");
        live.ctrl_c();
        assert_lacks(&live.wait_to_see("» |"), "cancelled");
        live.ctrl_c();
        live.wait_to_see("[cancelled");
        live.wait_to_see("> |");
        live.ctrl_c();
        live.wait_to_see("Ctrl-C again");
        live.ctrl_c();
        live.wait_for_exit().exits(130);

        assert!(live.window().is_as_found());
        assert_eq!(scene.log().turn_ends(), ["cancelled"]);
        assert_eq!(scene.model.last_request().user_texts(), ["go"]);
    }
}

#[test]
fn after_a_resize_the_line_is_wrapped_to_the_new_width() {
    for chapter in from(25) {
        let scene = chapter.scene();
        let mut live = at_the_prompt(&scene);
        let line = "0123456789".repeat(3);
        live.send(&line);
        live.wait_to_see(&format!("> {line}|"));
        live.window().resize(40, 23);
        live.wait_to_see("> 01234567890123456789\n0123456789|");
        live.window().resize(1, 1);
        live.send("!");
        assert_eq!(sent(&scene, live), line + "!");
    }
}

#[test]
fn the_terminal_is_left_as_it_was_found_however_the_run_ends() {
    for chapter in from(25) {
        for signal in [None, Some(Signal::INT), Some(Signal::TERM), Some(Signal::HUP)] {
            let scene = chapter.scene();
            let mut live = at_the_prompt(&scene);
            assert!(!live.window().is_as_found());
            match signal {
                Some(signal) => live.signal(signal),
                None => live.send("\x04"),
            }
            live.wait_for_exit();
            assert!(live.window().is_as_found(), "{signal:?}");
        }
        for (reply, status) in [(say("Done."), 0), (http_error(400, "no"), 1)] {
            let (scene, gate) = (chapter.scene(), Gate::new());
            scene.script([reply.held(&gate)]);
            let mut live = scene.launch(&["go"]).terminal();
            gate.wait_for(1);
            live.send("half a line");
            live.wait_to_see("half a line|");
            gate.open();
            live.wait_for_exit().exits(status);
            assert!(live.window().is_as_found());
            assert_lacks(&live.window().text(), "»");
        }
    }
}
