//! `--replies`: a log stands in for the model, and the first request that differs is named.

use tests::calls::*;
use tests::*;

const SAME: &str = "no message differs";

/// Records a turn in which the model reads `note.txt`, and then says so.
fn recorded(chapter: &'static Chapter) -> Scene {
    let scene = chapter.scene();
    scene.write("note.txt", "one\ntwo\n");
    scene.script([read("note.txt"), say("It has two lines.")]);
    scene.run(&["--transcript", "../log.jsonl", "go"]).success();
    scene
}

fn replay<'a>(scene: &'a Scene, flags: &[&str]) -> Launch<'a> {
    scene.launch(&["--replies", "../log.jsonl"]).args(flags).without_model()
}

#[test]
fn a_session_of_any_protocol_replays_with_the_same_bytes_and_no_server() {
    for chapter in from(29) {
        for protocol in [Protocol::Chat, Protocol::Messages, Protocol::Responses] {
            let scene = chapter.scene();
            scene.script([
                bash("touch marker").thinking("Hm."),
                say("Made."),
                say("Cut").cut_off(),
            ]);
            let launch = scene.launch(&["--transcript", "../log.jsonl"]).protocol(protocol);
            launch.yolo().input("one\ntwo\n").run().success();
            scene.shell("rm marker; cp ../log.jsonl ../before");

            let outcome = replay(&scene, &[]).yolo().input("one\ntwo\n").run().success();

            assert_has(&outcome.stderr, SAME);
            assert!(scene.exists("marker"));
            let sent: Vec<String> = scene.model.requests().into_iter().map(|it| it.body).collect();
            assert_eq!(scene.rebuilt_requests(&scene.log().path), sent);
            assert_eq!(scene.log().turn_ends(), ["natural-stop", "max-tokens"]);
            assert_eq!(scene.read("../log.jsonl"), scene.read("../before"));
        }
    }
}

#[test]
fn without_input_a_single_recorded_message_is_the_task_and_several_are_listed() {
    for chapter in from(29) {
        let scene = recorded(chapter);
        assert_has(&replay(&scene, &[]).run().success().stdout, "It has two lines.");

        scene.script([say("Yes.")]);
        scene.run(&["--resume", "../log.jsonl", "sure?"]).success();
        assert_has(&replay(&scene, &[]).run().exits(1).stderr, "to be typed again: sure?");
        replay(&scene, &[]).input("go\nsure?\n").run().success();
    }
}

#[test]
fn a_changed_message_is_named_and_no_later_reply_is_played() {
    for chapter in from(29) {
        let scene = recorded(chapter);
        assert_has(&replay(&scene, &["other"]).run().exits(1).stderr, "request 1 differs");
        scene.write("note.txt", "one\n2\n");

        let outcome = replay(&scene, &["go"]).run().exits(1);

        let report = "request 2 differs at line 2 of message 3, a tool's result\n  \
            was: \"2\\ttwo\"\n  now: \"2\\t2\"";
        assert_has(&outcome.stderr, report);
        assert_lacks(&outcome.stdout, "It has two lines.");
        let json = replay(&scene, &["go", "--json"]).run().exits(1);
        assert_eq!(crate::evals::reports(&json).last().unwrap()["error"], report);
    }
}

#[test]
fn a_changed_prompt_is_named_and_the_messages_are_still_compared() {
    for chapter in from(29) {
        let scene = recorded(chapter);
        scene.write("AGENTS.md", "Be kind.");

        let outcome = replay(&scene, &["go"]).run().exits(1);

        assert_has(&outcome.stderr, "error: request 1 differs at line");
        assert_has(&outcome.stderr, "of the system prompt");
        assert_has(&outcome.stderr, SAME);
        scene.write("note.txt", "changed");
        assert_has(&replay(&scene, &["go"]).run().exits(1).stderr, "\nrequest 2 differs");
    }
}

#[test]
fn a_run_that_is_shorter_or_longer_than_its_recording_differs_too() {
    for chapter in from(29) {
        let scene = recorded(chapter);
        let shorter = replay(&scene, &["--max-steps", "1", "go"]).run().exits(1);
        assert_has(&shorter.stderr, "request 2 was recorded, but never made");
        let longer = replay(&scene, &[]).input("go\nagain\n").run().exits(1);
        assert_has(&longer.stderr, "request 3 was made, but never recorded");
    }
}

#[test]
fn a_log_grants_no_permission() {
    for chapter in from(29) {
        let scene = chapter.scene();
        scene.script_calls([bash("touch marker")]);
        scene.run(&["--yolo", "--transcript", "../log.jsonl", "go"]).success();
        scene.shell("rm marker");

        assert_has(&replay(&scene, &["go"]).run().exits(1).stderr, "Denied");
        assert!(!scene.exists("marker"));
    }
}

#[test]
fn in_another_folder_the_recorded_paths_lead_to_that_folder() {
    for chapter in from(29) {
        let scene = chapter.scene();
        let marker = scene.path("marker");
        scene.script_calls([bash(&format!("pwd; touch '{}'", marker.display()))]);
        scene.run(&["--yolo", "--transcript", "../log.jsonl", "go"]).success();
        scene.shell("rm marker; mkdir ../elsewhere");

        replay(&scene, &["--cwd", "../elsewhere", "go"]).yolo().run().success();

        assert!(scene.exists("../elsewhere/marker") && !scene.exists("marker"));
    }
}

#[test]
fn children_and_summaries_are_replayed_and_a_difference_names_the_child() {
    for chapter in from(29) {
        let scene = chapter.scene();
        scene.write("note.txt", "one");
        scene.script([spawn_agent("explorer", "Read it."), say("Read."), say("Yes."), say("Bye.")]);
        scene.model.script_for(EXPLORER, [read("note.txt"), say("It says one.")]);
        scene.model.script_for(SUMMARISER, [say("A note was read.")]);
        let input = "go\nsure?\n/compact\nthanks\n";
        scene.launch(&["--transcript", "../log.jsonl"]).input(input).run().success();

        assert_has(&replay(&scene, &[]).input(input).run().success().stderr, "request 5, the last");
        scene.write("note.txt", "two");
        let outcome = replay(&scene, &[]).input(input).run().exits(1);
        assert_has(&outcome.stderr, "request 2 of explorer-1.jsonl differs");
    }
}

#[test]
fn a_trial_is_replayed_in_a_fresh_copy_and_checked_again() {
    for chapter in from(29) {
        let scene = chapter.scene();
        scene.write("task/task.md", "Finish.");
        scene.write("task/workspace/note.txt", "one");
        scene.write("task/check.sh", "test -e done");
        scene.script_calls([bash("pwd; cat note.txt; touch done")]);
        scene.run(&["--eval", "task", "--yolo"]).success();
        scene.shell("cp .harness/evals/*/task-1.jsonl ../log.jsonl");

        assert_has(&replay(&scene, &["--eval", "task"]).yolo().run().success().stdout, "1/1");
        scene.write("task/workspace/note.txt", "two");
        let outcome = replay(&scene, &["--eval", "task"]).yolo().run().exits(1);
        assert_has(&outcome.stderr, "error: request 2 differs");
    }
}

#[test]
fn a_log_that_cannot_answer_is_refused_in_words() {
    for chapter in from(29) {
        let scene = chapter.scene();
        scene.script([http_error(501, "not today")]);
        scene.run(&["--transcript", "../log.jsonl", "go"]).exits(1);
        assert_has(&replay(&scene, &["go"]).run().exits(1).stderr, "no reply to request 1");
        scene.shell("head -1 ../log.jsonl >short; mv short ../log.jsonl");
        assert_has(&replay(&scene, &["go"]).run().exits(2).stderr, "holds no request");
        scene.write("../log.jsonl", "not a log\n");
        assert_has(&replay(&scene, &["go"]).run().stderr, "line 1");
    }
}

/// It holds the prompt of its day, so only the messages are held to it.
#[test]
fn a_session_with_a_real_model_still_gives_the_same_messages() {
    for chapter in from(29) {
        let scene = chapter.scene();
        let recorded = root().join("tests/fixtures/recorded/session.jsonl");
        scene.write("../log.jsonl", std::fs::read(recorded).unwrap());
        let input = "Use bash to run: echo hello\nUse bash to run: echo goodbye\n";

        let outcome = replay(&scene, &["--allow", "bash:echo"]).input(input).run();

        assert_has(&outcome.stderr, SAME);
        let log = scene.log();
        let results = log.data("tool/result");
        assert_has(results[0]["text"].as_str().unwrap(), "hello");
        assert_has(results[1]["text"].as_str().unwrap(), "goodbye");
        assert_lacks(&replay(&scene, &[]).input(input).run().exits(1).stderr, SAME);
    }
}
