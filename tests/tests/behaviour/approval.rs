//! Asking the person, on a terminal.

use tests::calls::*;
use tests::*;

/// Starts a turn with these calls, at a terminal.
fn ask_about(scene: &Scene, calls: impl IntoIterator<Item = Reply>) -> Live {
    scene.script_calls(calls);
    scene.launch(&["go"]).terminal()
}

/// Answers the next question, and gives what was shown up to it.
#[track_caller]
fn answer(terminal: &mut Live, tool: &str, line: &str) -> String {
    let shown = terminal.wait_for(&format!("Allow {tool}?"));
    terminal.type_line(line);
    shown
}

#[test]
fn yes_runs_a_command_once_and_a_refusal_gives_the_model_its_reason() {
    for chapter in from(4) {
        let scene = chapter.scene();
        let mut terminal = ask_about(&scene, [bash("echo x >> runs"), bash("echo x >> runs")]);
        answer(&mut terminal, "bash", "y");
        answer(&mut terminal, "bash", "n once is enough");
        terminal.wait().success();

        assert_eq!(scene.read("runs"), "x\n");
        assert_has(&scene.model.last_request().last_result(), "said no: once is enough");
    }
}

#[test]
fn anything_but_a_clear_yes_is_a_no() {
    for chapter in first_and_last(4) {
        let scene = chapter.scene();
        let mut terminal = ask_about(&scene, (0..4).map(|n| bash(&format!("touch marker # {n}"))));
        for line in ["", "not there", "a different way"] {
            answer(&mut terminal, "bash", line);
        }
        terminal.wait_for("Allow bash?");
        terminal.finish().success();

        assert!(!scene.exists("marker"));
        assert_has(&scene.model.last_request().results()[1], "not there");
    }
}

#[test]
fn an_answer_that_only_starts_like_a_yes_is_asked_again() {
    for chapter in from(4) {
        let scene = chapter.scene();
        let mut terminal = ask_about(&scene, [bash("touch first"), bash("touch second")]);
        for line in ["yes please", "y", "yes, but not there", "n"] {
            answer(&mut terminal, "bash", line);
        }
        terminal.wait().success();
        assert!(scene.exists("first") && !scene.exists("second"));
    }
}

#[test]
fn always_covers_one_exact_command_or_one_file_tool() {
    for chapter in from(4) {
        let scene = chapter.scene();
        let commands = ["echo x >> runs", "echo x >> runs", "echo x >> runs; touch marker"];
        let changes = [write("a", "old"), write("b", ""), edit("a", "old", "new")];
        let mut terminal = ask_about(&scene, commands.map(bash).into_iter().chain(changes));
        for (tool, line) in [("bash", "a"), ("bash", "n"), ("write", "a"), ("edit", "n")] {
            answer(&mut terminal, tool, line);
        }
        terminal.wait().success();

        assert_eq!([scene.read("runs"), scene.read("a"), scene.read("b")], ["x\nx\n", "old", ""]);
        assert!(!scene.exists("marker"));
    }
}

#[test]
fn a_question_shows_the_whole_command_with_nothing_hidden() {
    for chapter in from(4) {
        let scene = chapter.scene();
        let padding = "echo harmless\n".repeat(40);
        let command = format!("{padding}touch marker #\r\x1b[2Kls \u{202e}{}end", " ".repeat(300));
        let mut terminal = ask_about(&scene, [bash(&command)]);
        let shown = answer(&mut terminal, "bash", "n");
        terminal.wait().success();

        assert_has(&shown, r"touch marker #\r\u{1b}[2Kls \u{202e}");
        assert_has(&shown, " end");
        assert_lacks(&shown, "\x1b[2K");
    }
}

#[test]
fn a_question_about_a_file_shows_its_real_path_and_the_diff() {
    for chapter in from(4) {
        let scene = chapter.scene();
        scene.write("src/real.txt", "keep\nold\n");
        scene.shell("ln -s src/real.txt link");
        let hopeless = edit("link", "absent", "new");
        let calls = [hopeless, edit("link", "old", "new"), write("link", "other\n")];
        let mut terminal = ask_about(&scene, calls);
        let edit = answer(&mut terminal, "edit", "y");
        let write = answer(&mut terminal, "write", "n");
        terminal.wait().success();

        ["src/real.txt", "-old", "+new"].iter().for_each(|part| assert_has(&edit, part));
        ["src/real.txt", "-keep", "+other"].iter().for_each(|part| assert_has(&write, part));
        assert_eq!(scene.read("src/real.txt"), "keep\nnew\n");
    }
}

#[test]
fn a_file_saved_while_the_question_is_open_is_not_overwritten() {
    for chapter in from(4) {
        for calls in [vec![read("f"), write("f", "theirs\n")], vec![write("f", "theirs\n")]] {
            let scene = chapter.scene();
            scene.write("f", "old\n");
            let mut terminal = ask_about(&scene, calls);
            terminal.wait_for("Allow write?");
            scene.write("f", "mine\n");
            terminal.type_line("y");
            terminal.wait().success();
            assert_eq!(scene.read("f"), "mine\n");
            assert_has(
                &scene.model.last_request().last_result(),
                "changed while the user was being asked",
            );
        }
    }
}

#[test]
fn what_was_typed_before_a_question_does_not_answer_it() {
    for chapter in from(4) {
        let (scene, gate) = (chapter.scene(), Gate::new());
        let mut terminal = ask_about(&scene, [bash("touch marker").held(&gate)]);
        gate.wait_for(1);
        terminal.send("\ny\nalways\n");
        terminal.wait_to_see("always\n");
        gate.open();
        answer(&mut terminal, "bash", "n not that");
        terminal.wait().success();

        assert!(!scene.exists("marker"));
        assert_has(&scene.model.last_request().last_result(), "not that");
    }
}

#[test]
fn a_question_can_be_answered_after_a_long_paste() {
    for chapter in from(4) {
        let (scene, gate) = (chapter.scene(), Gate::new());
        let mut terminal = ask_about(&scene, [bash("touch marker").held(&gate)]);
        gate.wait_for(1);
        terminal.send("n\n".repeat(1_100) + "end\n");
        terminal.wait_to_see("end\n");
        gate.open();
        answer(&mut terminal, "bash", "y");
        terminal.wait().success();

        assert!(scene.exists("marker"));
    }
}

#[test]
fn a_question_is_seen_when_errors_go_to_a_file() {
    for chapter in from(4) {
        let scene = chapter.scene();
        scene.script_calls([bash("touch marker")]);
        let mut terminal = scene.launch(&["go"]).within("exec \"$@\" 2>errors").terminal();
        terminal.wait_for("Allow bash?");
        terminal.type_line("y");
        terminal.wait().success();
        assert!(scene.exists("marker"));
    }
}

#[test]
fn the_last_line_of_a_question_names_its_subject_and_size() {
    for chapter in first_and_last(4) {
        let scene = chapter.scene();
        scene.script_calls([bash(&format!("touch marker{}echo hello", "\n".repeat(200)))]);
        let mut terminal = scene.launch(&["go"]).plain().terminal();
        terminal.wait_for("Allow bash? touch marker [201 lines] (y = yes");
        terminal.finish().success();
    }
}

#[test]
fn changes_that_are_far_apart_are_shown_without_the_lines_between() {
    for chapter in from(25) {
        let scene = chapter.scene();
        let middle: String = (2..400).map(|number| format!("line {number}\n")).collect();
        scene.write("f", format!("first\n{middle}last\n"));
        scene.script_calls([write("f", &format!("FIRST\n{middle}LAST\n"))]);
        let mut terminal = scene.launch(&["go"]).plain().terminal();

        let shown = terminal.wait_for("Allow write?");

        assert_eq!(shown.matches("  | -").count(), 2, "{shown}");
        assert_has(&shown, "@@ line 400");
        terminal.finish().success();
    }
}
