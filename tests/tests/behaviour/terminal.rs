//! What reaches the screen, and what happens when nobody reads it.

use tests::*;

#[test]
fn control_characters_are_shown_escaped_and_the_model_gets_them_as_they_are() {
    for chapter in from(2) {
        let scene = chapter.scene();
        let calls = bash(r"printf '\033[4Chi\bbye\0'").and(call("\x1b[5m", json!({})));
        scene.script([say("\x1b]0;title\x07\u{9b}2J").and(calls), http_error(400, "\x1b[6mno")]);
        let outcome = scene.launch(&["go"]).yolo().run().exits(1);

        assert_has(&outcome.stdout, r"\u{1b}[4Chi\u{8}bye\u{0}");
        assert_has(&outcome.stdout, "title");
        let is_raw = |c: char| c.is_control() && c != '\n' && c != '\t';
        assert!(!outcome.to_string().contains(is_raw), "{outcome:?}");
        assert_has(&scene.model.last_request().results()[0], "\x1b[4Chi\x08bye\0");
    }
}

#[test]
fn colour_is_for_a_terminal_without_no_color() {
    for chapter in from(2) {
        for (no_color, coloured) in [("", true), ("1", false)] {
            let scene = chapter.scene();
            scene.script_calls([bash("echo hi")]);
            let terminal = scene.launch(&["go"]).yolo().env("NO_COLOR", no_color).terminal();
            assert_eq!(terminal.wait().success().stdout.contains("\x1b[0m"), coloured);
        }
    }
}

#[test]
fn a_long_result_is_previewed_in_a_few_short_lines() {
    for chapter in from(2) {
        let scene = chapter.scene();
        scene.script_calls([bash("printf '好%.0s' {1..999}; seq 500; exit 4")]);
        let shown = scene.launch(&["go"]).yolo().run().success().stdout;
        assert_has(&shown, "[exit code 4]");
        assert_has(&shown, " ms)");
        assert!(shown.len() < 1_000, "{shown}");
    }
}

#[test]
fn a_closed_pipe_ends_the_run_quietly() {
    for chapter in from(1) {
        let scene = chapter.scene();
        scene.script([say("Nobody reads this.").forever()]);
        let outcome = scene.launch(&[]).unread().input("one\ntwo\nthree\n").run();

        assert_eq!(scene.model.requests().len(), 1, "{outcome}");
        assert_lacks(&outcome.stderr, "panic");
        assert_lacks(&outcome.stderr, "error");
    }
}

#[test]
fn a_turn_does_not_go_on_calling_tools_for_a_closed_pipe() {
    for chapter in from(2) {
        let scene = chapter.scene();
        scene.script([bash("true"), bash("touch marker")]);
        let outcome = scene.launch(&["go"]).yolo().unread().run();
        assert_eq!(scene.model.requests().len(), 1, "{outcome}");
        assert_lacks(&outcome.stderr, "panic");
    }
}

#[test]
#[cfg(target_os = "linux")]
fn output_that_cannot_be_written_is_not_lost_in_silence() {
    for chapter in first_and_last(1) {
        let scene = chapter.scene();
        let outcome = scene.launch(&["--help"]).within("exec \"$@\" >/dev/full").run();
        assert_has(&outcome.stderr, "the output is being lost");
        assert_eq!(outcome.code, Some(1));
    }
}
