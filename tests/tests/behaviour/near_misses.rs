//! A miss gets help, and what an input method types is understood.

use tests::calls::*;
use tests::*;

#[test]
fn a_path_that_looks_like_a_real_one_is_told_its_name_and_nothing_is_done() {
    for chapter in from(3) {
        let scene = chapter.scene();
        scene.write("文档（旧）/第3章API.md", "walnut\n");
        let (wrong, right) = ("文档(旧)/第 3 章 api.md", "文档（旧）/第3章API.md");
        let calls = [read(wrong), edit(wrong, "walnut", "x"), grep("walnut", wrong), glob(wrong)];
        for result in scene.launch(&[]).yolo().results(calls) {
            assert_has(&result, right);
            assert_lacks(&result, "walnut");
        }
        assert_eq!(scene.read(right), "walnut\n");
    }
}

#[test]
fn no_twin_of_a_folder_is_made() {
    for chapter in from(3) {
        let scene = chapter.scene();
        scene.write("第3章/a.md", "");
        scene.launch(&[]).yolo().expect([
            (write("第 3 章/new/b.md", "x"), "looks like `第3章`"),
            (write("第3章/new/b.md", "x"), "Wrote"),
        ]);
        assert!(!scene.exists("第 3 章"));
    }
}

#[test]
fn a_secret_file_is_not_named_as_a_near_match() {
    for chapter in from(4) {
        let scene = chapter.scene();
        scene.write("prod.env", "");
        assert_lacks(&scene.result(read("prod. e n v")), "prod.env");
    }
}

#[test]
fn a_miss_says_where_how_many_and_what_to_try() {
    for chapter in from(3) {
        let scene = chapter.scene();
        scene.write("a.py", "x = 1\nprint(\"你好，世界（测试）。\")\n");
        scene.write("many.txt", "same\n".repeat(9));
        scene.write("gbk.c", b"// \xbc\xc6\xcb\xe3\n");
        scene.launch(&[]).yolo().expect([
            (edit("a.py", "你好, 世界(测试).", "再见"), "line 2"),
            (edit("many.txt", "same", "other"), "lines 1, 2, 3, 4, 5 and 4 more"),
            (read("gbk.c"), "iconv"),
        ]);
        assert_lacks(&scene.result(glob("**/absent")), "start with");
    }
}

#[test]
fn replace_all_changes_every_place_and_keeps_each_lines_ending() {
    for chapter in from(3) {
        for (file, old, new, expected) in [
            ("a x\r\nb x\nx\r\n", "x", "y\nz", "a y\r\nz\r\nb y\nz\ny\r\nz\r\n"),
            ("aaaaa", "aa", "b", "bba"),
            ("x\r\nx\r\n", "x\n", "", ""),
        ] {
            let scene = chapter.scene();
            scene.write("f", file);
            let arguments =
                json!({ "path": "f", "old_text": old, "new_text": new, "replace_all": true });
            scene.launch(&[]).yolo().expect([(call("edit", arguments), "Edited")]);
            assert_eq!(scene.read("f"), expected);
        }
    }
}

fn grep_around(pattern: &str) -> Reply {
    call("grep", json!({ "pattern": pattern, "context": 1 }))
}

#[test]
fn grep_gives_the_neighbours_of_its_matches_once_each() {
    for chapter in from(3) {
        let scene = chapter.scene();
        scene.write("f", "hit\r\nb\r\nhit\r\nd\r\ne\r\n");
        assert_eq!(scene.result(grep_around("hit")), "f:1: hit\nf-2- b\nf:3: hit\nf-4- d");
    }
}

#[test]
fn a_neighbour_is_redacted_before_it_is_cut() {
    for chapter in from(4) {
        let scene = chapter.scene();
        scene.write("f", format!("hit\n{}sk-0123456789abcdefghij\n", "-".repeat(225)));
        let launch = scene.launch(&[]).env("MY_TOKEN", "sk-0123456789abcdefghij");
        assert_lacks(&launch.results([grep_around("hit")])[0], "sk-0123");
    }
}

#[test]
fn colours_are_taken_out_of_a_commands_output() {
    for chapter in from(2) {
        let scene = chapter.scene();
        let command = r"printf '\033[1;32m294\033[m\033[K passed\n'";
        scene.launch(&[]).yolo().expect([(bash(command), "294 passed\n[exit code 0]")]);
    }
}

#[test]
fn a_workspace_that_is_gone_is_named() {
    for chapter in from(2) {
        let scene = chapter.scene();
        scene.write("inner/f", "");
        let results = scene
            .launch(&["--cwd", "inner"])
            .yolo()
            .results([bash("mv ../inner ../moved"), bash("true")]);
        assert_has(&results[1], "inner is gone");
    }
}

#[test]
fn a_command_may_have_a_hyphen_or_come_from_an_input_method() {
    for chapter in from(1) {
        let scene = chapter.scene();
        let outcome =
            scene.launch(&[]).input("/fix-bug 12\n／ｈｅｌｐ\n、exit\nnot sent\n").run().success();
        assert_has(&outcome.stderr, "no command /fix-bug");
        assert_has(&outcome.stderr, "To send the line as a message");
        assert_has(&outcome.stdout, "/exit");
        assert!(scene.model.requests().is_empty());
    }
}

#[test]
fn a_yes_from_an_input_method_is_asked_again() {
    for chapter in from(2) {
        let scene = chapter.scene();
        scene.script_calls([bash("touch marker")]);
        let mut live = scene.launch(&["go"]).plain().terminal();
        for answer in ["ｙ", "是的", "y"] {
            live.wait_for("Allow bash");
            assert!(!scene.exists("marker"));
            live.type_line(answer);
        }
        live.wait().success();
        assert!(scene.exists("marker"));
    }
}

#[test]
fn instructions_under_a_similar_name_are_read_or_named() {
    for chapter in from(7) {
        let scene = chapter.scene();
        scene.write("Agent.md", "Use tabs.");
        assert_has(&scene.run(&["--show-prompt"]).stderr, "Agent.md is not read");
        scene.write(".claude/CLAUDE.md", "Use three spaces.");
        assert_has(&scene.run(&["--show-prompt"]).stdout, "Use three spaces.");
    }
}

#[test]
fn an_unknown_400_compacts_once_if_a_long_history_has_only_grown() {
    for chapter in from(10) {
        for (words, summaries) in [(10_000, 1), (10, 0)] {
            let scene = chapter.scene();
            scene.script([say("Noted."), http_error(400, "E4711").forever()]);
            scene.model.script_for(SUMMARISER, [say("A summary.").forever()]);
            let input = format!("{}\nAnd now?\nAgain?\n", "word ".repeat(words));
            assert_has(&scene.launch(&[]).input(input).run().stderr, "E4711");
            assert_eq!(scene.model.requests_for(SUMMARISER).len(), summaries);
        }
    }
}
