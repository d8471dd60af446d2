//! `spawn_agent`: a child with its own context, and no more rights than its parent.

use tests::calls::*;
use tests::*;

#[test]
fn a_child_starts_from_its_task_alone_and_only_its_conclusion_returns() {
    for chapter in from(9) {
        let scene = chapter.scene();
        scene.write("AGENTS.md", "Use tabs.");
        scene.write("config.txt", "port = 81, among other details");
        scene.model.script_for(EXPLORER, [say("Hm.").and(read("config.txt")), say("It is 81.")]);

        assert_eq!(scene.result(spawn_agent("explorer", "Find the port.")), "It is 81.");

        let child = scene.model.requests_for(EXPLORER);
        assert_eq!(child[0].messages, [Message::User("Find the port.".into())]);
        assert_has(&child[0].system, "Use tabs.");
        assert_has(&child[1].last_result(), "other details");
        assert_lacks(&scene.model.last_request().body, "other details");
        assert_eq!(scene.child_log(0).data("tool/call")[0]["name"], "read");
        assert_each_extends_the_last(&child);
        assert_each_extends_the_last(&scene.model.requests_for(""));
        scene.assert_logs_rebuild_every_request();
    }
}

#[test]
fn a_child_cannot_guess_a_tool_that_it_was_not_shown() {
    for chapter in from(9) {
        let scene = chapter.scene();
        let beyond = || spawn_agent("explorer", "Go on.").and(background("touch marker"));
        let changes = write("marker", "").and(bash("touch marker"));
        scene.model.script_for(EXPLORER, [beyond().and(changes), say("I cannot.")]);
        scene.model.script_for(EDITOR, [write("made", "").and(beyond()), say("Made.")]);

        scene.results([spawn_agent("explorer", "Try."), spawn_agent("editor", "Try.")]);

        for (role, refused) in [(EXPLORER, 4), (EDITOR, 2)] {
            let sent = scene.model.requests_for(role).remove(1);
            assert_eq!(sent.results().concat().matches("There is no tool").count(), refused);
            assert!(!sent.tools.contains(&"spawn_agent".into()));
            assert_eq!(sent.tools.contains(&"write".into()), role == EDITOR);
        }
        assert!(scene.exists("made") && !scene.exists("marker"));
    }
}

#[test]
fn a_child_has_its_parents_permissions_and_no_more() {
    for chapter in from(9) {
        for flags in [&["--plan"][..], &["--allow", "bash:echo"]] {
            let scene = chapter.scene();
            let tries = [write("marker", ""), bash("touch marker"), read("../x"), bash("echo hi")];
            scene.model.script_for(EDITOR, [together(tries), say("Denied.")]);

            scene.launch(flags).results([spawn_agent("editor", "Create marker.")]);

            let results = scene.model.requests_for(EDITOR)[1].results();
            let denied: Vec<bool> = results.iter().map(|text| text.contains("Denied")).collect();
            assert_eq!(denied, [true, true, true, flags == ["--plan"]], "{results:#?}");
            assert!(!scene.exists("marker"));
        }
    }
}

#[test]
fn a_childs_call_is_put_to_the_same_person() {
    for chapter in first_and_last(9) {
        let scene = chapter.scene();
        scene.script_calls([spawn_agent("editor", "Make both.")]);
        scene.model.script_for(EDITOR, [bash("touch made"), bash("touch marker"), say("One.")]);

        let mut terminal = scene.launch(&["go"]).terminal();
        for answer in ["y", "n not that one"] {
            terminal.wait_for("Allow bash");
            terminal.type_line(answer);
        }
        terminal.wait().success();

        assert!(scene.exists("made") && !scene.exists("marker"));
        assert_has(&scene.model.requests_for(EDITOR)[2].last_result(), "not that one");
    }
}

#[test]
fn a_child_sees_no_secret_and_cannot_reach_the_logs() {
    for chapter in from(9) {
        let scene = chapter.scene();
        scene.write("note.txt", "not-a-real-token");
        let tries = [bash("echo \"[$MY_TOKEN]\""), read("note.txt"), read("log.jsonl")];
        let own_log = write("log/editor-1.jsonl", "");
        scene.model.script_for(EDITOR, [together(tries).and(own_log), say("Done.")]);

        let launch = scene.launch(&["--transcript", "log.jsonl"]).yolo();
        launch.env("MY_TOKEN", "not-a-real-token").results([spawn_agent("editor", "Look.")]);

        let results = scene.model.requests_for(EDITOR)[1].results();
        for (result, part) in results.iter().zip(["[]", "[redacted", "Denied", "Denied"]) {
            assert_has(result, part);
        }
        assert_eq!(scene.rebuilt_requests("log/editor-1.jsonl").len(), 2);
    }
}

#[test]
fn a_childs_tokens_count_in_the_turn_and_in_the_session() {
    for chapter in from(9) {
        let scene = chapter.scene();
        scene
            .script([spawn_agent("explorer", "Look.").usage(100, 0, 1), say("ok").usage(20, 0, 2)]);
        scene.model.script_for(EXPLORER, [say("Nothing.").usage(3_000, 500, 40)]);

        let shown = scene.launch(&[]).input("go\n/usage\n").run().success().stdout;

        assert_eq!(
            shown.matches("3120 input tokens (500 cached), 43 output").count(),
            2,
            "{shown}"
        );
    }
}

#[test]
fn a_child_that_stops_short_is_a_failed_result_and_the_parent_goes_on() {
    for chapter in from(9) {
        let scene = chapter.scene();
        let endless = (1..=3).map(|n| say("Halfway.").and(read(&format!("file{n}"))));
        scene.model.script_for("One.", endless);
        scene.model.script_for("Two.", [http_error(400, "no such thing")]);
        scene.model.script_for("Three.", [say("It is").cut_off()]);

        scene.launch(&["--max-steps", "3"]).expect([
            (spawn_agent("explorer", "One."), "(max-steps), and may have done part"),
            (spawn_agent("explorer", "Two."), "no such thing"),
            (spawn_agent("explorer", "Three."), "It last said: It is"),
            (spawn_agent("explorer", " "), "The task is empty"),
            (spawn_agent("wizard", "Four."), "must be one of"),
        ]);

        let log = scene.log();
        assert_eq!(log.data("subagent/end").len(), 3);
        for (number, reason) in ["max-steps", "error", "max-tokens"].into_iter().enumerate() {
            assert_eq!(log.data("subagent/end")[number]["reason"], reason);
            assert_eq!(scene.child_log(number).data("turn/end")[0]["reason"], reason);
        }
    }
}

#[test]
fn ctrl_c_ends_a_childs_command_and_the_next_child_works() {
    for chapter in from(9) {
        let scene = chapter.scene();
        let tether = scene.tether("tether");
        let slow = bash(&tether.around("sleep 300")).and(bash("touch marker"));
        scene.model.script_for(EDITOR, [slow, say("Second child here.")]);
        scene.script([
            spawn_agent("editor", "Wait."),
            spawn_agent("editor", "Speak."),
            say("Bye."),
        ]);

        let mut terminal = scene.launch(&[]).yolo().terminal();
        terminal.type_line("go");
        tether.wait_until_started();
        terminal.ctrl_c();
        tether.wait_until_gone();
        terminal.wait_for("[cancelled");
        terminal.wait_for("> ");
        terminal.type_line("again");
        terminal.wait_for("Bye.");
        terminal.finish().success();

        assert!(!scene.exists("marker"));
        assert_eq!(scene.child_log(0).data("turn/end")[0]["reason"], "cancelled");
        assert_eq!(scene.model.last_request().last_result(), "Second child here.");
    }
}

#[test]
fn ctrl_c_reaches_a_child_whose_model_says_nothing() {
    for chapter in from(9) {
        let (scene, gate) = (chapter.scene(), Gate::new());
        scene.script([spawn_agent("explorer", "Look.")]);
        scene.model.script_for(EXPLORER, [say("").held(&gate)]);

        let mut live = scene.launch(&["go"]).spawn();
        gate.wait_for(1);
        live.ctrl_c();
        live.wait().exits(130);
        gate.open();

        assert_eq!(scene.log().data("subagent/end")[0]["reason"], "cancelled");
    }
}

#[test]
fn a_line_typed_while_a_child_works_goes_to_the_parent() {
    for chapter in first_and_last(9) {
        let (scene, gate) = (chapter.scene(), Gate::new());
        scene.script_calls([spawn_agent("explorer", "Look.")]);
        scene.model.script_for(EXPLORER, [read("a").held(&gate), say("Nothing.")]);

        let mut terminal = scene.launch(&["go"]).terminal();
        gate.wait_for(1);
        terminal.type_line("and hurry");
        terminal.wait_for("queued");
        gate.open();
        terminal.wait().success();

        assert_eq!(scene.model.requests_for(EXPLORER)[1].user_texts(), ["Look."]);
        assert_eq!(scene.model.last_request().user_texts(), ["go", "and hurry"]);
    }
}

#[test]
fn a_crash_in_a_child_kills_its_command_and_the_parent_resumes_without_running_it_again() {
    for chapter in from(9) {
        let scene = chapter.scene();
        let tether = scene.tether("tether");
        scene.script([spawn_agent("editor", "Wait."), spawn_agent("editor", "Speak."), say("ok")]);
        scene.model.script_for(EDITOR, [bash(&tether.around("sleep 300")), say("Here.")]);
        let live = scene.launch(&["go"]).yolo().spawn();
        tether.wait_until_started();
        live.signal(Signal::KILL);
        live.wait();
        tether.wait_until_gone();

        scene.run(&["--continue", "again"]).success();

        let results = scene.model.last_request().results();
        assert_has(&results[0], "outcome is unknown");
        assert_eq!(results[1], "Here.");
        assert_ne!(scene.child_log(0).path, scene.child_log(1).path);
        scene.assert_logs_rebuild_every_request();
    }
}
