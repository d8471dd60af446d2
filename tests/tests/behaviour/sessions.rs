//! Finding an old session, and starting a new one.

use tests::calls::*;
use tests::*;

use crate::jobs::job_output;

/// The id in the line of `--sessions` that holds `request`.
fn id_of(scene: &Scene, request: &str) -> String {
    let list = scene.run(&["--sessions"]).success().stdout;
    let line = list.lines().find(|line| line.contains(request)).unwrap();
    line.split(' ').next().unwrap().into()
}

#[test]
fn the_list_has_each_sessions_first_request_and_shows_a_damaged_log_as_such() {
    for chapter in from(25) {
        let scene = chapter.scene();
        assert_has(&scene.run(&["--sessions"]).success().stderr, "no sessions yet");
        scene.script([say("Done.").forever()]);
        scene.launch(&[]).input("Fix the \x1b[5mparser.\nThanks.\n").run().success();
        scene.run(&[]).success();
        scene.run(&["Add a test.\nA good one."]).success();
        scene.write(".harness/sessions/broken.jsonl", "not JSON\nnor this\n");

        let list = scene.run(&["--sessions"]).success().stdout;
        let lines: Vec<&str> = list.lines().collect();
        assert_eq!(lines.len(), 3, "{list}");
        assert_has(lines[0], r"m ago  Fix the \u{1b}[5mparser.");
        assert_has(lines[1], "Add a test.");
        assert_has(lines[2], "broken");
    }
}

#[test]
fn an_id_stands_for_its_log_and_a_resume_on_a_terminal_recaps() {
    for chapter in from(25) {
        let scene = chapter.scene();
        scene.script([say("The parser is fixed."), say("Added."), say("Welcome.")]);
        scene.run(&["Fix the parser."]).success();
        scene.run(&["Add a test."]).success();
        let id = id_of(&scene, "Fix the parser.");

        assert_has(&scene.run(&["--replay", &id]).success().stdout, "The parser is fixed.");
        let shown = scene.launch(&["--resume", &id, "Thanks."]).terminal().wait().success().stdout;
        assert_has(&shown, "began with: Fix the parser.");
        assert_has(&shown, "The parser is fixed.");
        assert_eq!(scene.model.last_request().user_texts(), ["Fix the parser.", "Thanks."]);
        assert_has(&scene.run(&["--resume", "1234"]).exits(2).stderr, "--sessions lists the ids");
    }
}

#[test]
fn new_leaves_behind_the_history_the_jobs_and_what_was_read() {
    for chapter in from(25) {
        let scene = chapter.scene();
        let tether = scene.tether("tether");
        scene.write("f", "old\n");
        scene.script_calls([read("f").and(background(&tether.around("sleep 300")))]);
        scene.script_calls([write("f", "new\n").and(job_output(1))]);
        let mut live = scene.launch(&[]).yolo().spawn();
        live.type_line("first");
        tether.wait_until_started();
        live.wait_for("[natural-stop");
        // In the old session, this would make `write` refuse.
        scene.write("f", "changed\n");
        live.type_line("/new");
        tether.wait_until_gone();
        live.type_line("second");
        live.finish().success();

        let request = scene.model.last_request();
        assert_eq!(request.user_texts(), ["second"]);
        assert_has(&request.last_result(), "no job");
        assert_eq!(scene.read("f"), "new\n");
        assert_ne!(id_of(&scene, "first"), id_of(&scene, "second"));
        scene.assert_logs_rebuild_every_request();
    }
}
