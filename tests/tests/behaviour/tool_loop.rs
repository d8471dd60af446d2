//! The inner loop: call, run, append the result, call again.

use tests::calls::*;
use tests::*;

#[test]
fn calls_run_in_order_and_each_gets_its_result_on_every_protocol() {
    for chapter in from(2) {
        for protocol in PROTOCOLS {
            let scene = chapter.scene();
            let calls = say("Looking.").and(bash("echo one > f")).and(bash("cat f"));
            let launch = scene.launch(&[]).yolo().protocol(protocol);
            let results = launch.results([calls.thinking("Two steps."), bash("echo three")]);

            assert_eq!(results, ["[exit code 0]", "one\n[exit code 0]", "three\n[exit code 0]"]);
            let requests = scene.model.requests();
            assert!(requests.windows(2).all(|pair| pair[1].extends(&pair[0])));
            assert_has(&requests[2].body, "Two steps.");
        }
    }
}

#[test]
fn the_wording_of_a_task_or_a_reply_changes_nothing_that_the_harness_does() {
    for chapter in from(2) {
        let behaviour = |task: &str, remark: &str| {
            let scene = chapter.scene();
            scene.script([say(remark).and(bash("echo hi; exit 1")), bash("ls"), say(remark)]);
            scene.launch(&[task]).yolo().run().success();
            let sent = scene.model.requests().into_iter().map(|request| {
                let body = request.body.replace(task, "TASK").replace(remark, "REMARK");
                body.replace(scene.workspace.to_str().unwrap(), "WORKSPACE")
            });
            let events = (chapter.number >= 5).then(|| scene.log().types().join(" "));
            (sent.collect::<Vec<_>>(), events)
        };
        let plain = behaviour("Fix the failing test, then commit.", "All done, tests pass!");
        assert_eq!(plain, behaviour("Plan: search, review and delegate?", "ERROR: I am stuck."));
    }
}

#[test]
fn a_turn_stops_at_its_budget_and_the_next_has_a_fresh_one() {
    for chapter in from(2) {
        let scene = chapter.scene();
        scene.script((1..=6).map(|step| bash(&format!("echo {step} >> steps"))));
        let launch = || scene.launch(&["--max-steps", "2"]).yolo();

        assert_has(&launch().args(&["count"]).run().exits(3).stderr, "--max-steps");
        assert_eq!(scene.read("steps"), "1\n2\n");
        launch().input("count\ngo on\n").run().success();
        assert_eq!(scene.read("steps"), "1\n2\n3\n4\n5\n6\n");
    }
}

#[test]
fn the_default_budget_is_fifty_steps() {
    for chapter in first_and_last(2) {
        let scene = chapter.scene();
        scene.script((0..60).map(|step| call(&format!("tool{step}"), json!({}))));
        scene.launch(&["go"]).yolo().run().exits(3);
        assert_eq!(scene.model.requests().len(), 50);
    }
}

#[test]
fn no_call_of_a_reply_that_was_cut_off_is_run() {
    for chapter in from(2) {
        let scene = chapter.scene();
        let torn = raw_call("bash", r#"{"command": "touch mar"#);
        scene.script([bash("touch marker").and(torn).cut_off(), say("Less, then.")]);
        scene.launch(&[]).yolo().input("go\ngo on\n").run().success();

        assert!(!scene.exists("marker") && !scene.exists("mar"));
        assert_has(&scene.model.last_request().results()[0], "cut off");
    }
}

#[test]
fn a_malformed_call_is_a_result_that_says_what_is_wrong() {
    let touch =
        |timeout: Value| call("bash", json!({ "command": "touch x", "timeout_s": timeout }));
    for chapter in from(2) {
        let scene = chapter.scene();
        scene.expect([
            (call("shell", json!({})), "bash"),
            (call("functions.run it!", json!({})), "no tool"),
            (raw_call("bash", "{command: touch x"), "JSON"),
            (raw_call("bash", "[\"touch x\"]"), "JSON"),
            (raw_call("bash", &"[".repeat(500)), "JSON"),
            (raw_call("bash", ""), "command"),
            (call("bash", json!({ "command": ["touch", "x"] })), "command"),
            (touch(json!(0)), "timeout_s"),
            (touch(json!(-1)), "timeout_s"),
            (touch(json!(u64::MAX)), "timeout_s"),
            (touch(json!(1e300)), "timeout_s"),
            (touch(json!("soon")), "timeout_s"),
            (bash("touch x\0"), "Error"),
        ]);
        assert!(!scene.exists("x"));
    }
}

#[test]
fn arguments_are_checked_against_the_schema_that_the_model_is_shown() {
    for chapter in from(3) {
        let scene = chapter.scene();
        scene.write("f", "text\n");
        scene.expect([
            (call("read", json!({ "file": "f" })), "`path` is required"),
            (call("read", json!({ "path": "f", "lines": 3 })), "`lines` is not a parameter"),
            (call("read", json!({ "path": 7 })), "`path` must be of type string"),
            (call("read", json!({ "path": "f", "limit": 1.5 })), "`limit` must be of type integer"),
            (call("read", json!({ "path": "f", "offset": 0 })), "`offset` must be at least 1"),
            (call("read", json!({ "path": "f", "offset": u64::MAX })), "`offset` must be at most"),
            (call("read", json!({ "path": "f", "offset": null, "limit": 2.0 })), "1\ttext"),
            (call("write", json!({ "path": "f" })), "`content` is required"),
            (call("write", json!({ "path": "f", "content": null })), "`content` is required"),
            (read("f"), "1\ttext"),
        ]);
        let request = scene.model.last_request();
        for (name, required) in [
            ("bash", json!(["command"])),
            ("read", json!(["path"])),
            ("write", json!(["path", "content"])),
            ("edit", json!(["path", "old_text", "new_text"])),
            ("glob", json!(["pattern"])),
            ("grep", json!(["pattern"])),
        ] {
            let position = request.tools.iter().position(|tool| tool == name).expect(name);
            let schema = &request.json()["tools"][position]["function"]["parameters"];
            assert_eq!(schema["required"], required);
        }
    }
}

#[test]
fn with_nobody_to_ask_no_command_runs_and_piped_input_is_no_answer() {
    for chapter in between(2, 4).chain(from(5)) {
        let scene = chapter.scene();
        scene.script_calls([bash("touch marker")]);
        scene.script([say("Hello.")]);

        scene.launch(&[]).input("go\ny\n").run().success();

        assert!(!scene.exists("marker"));
        assert_has(&scene.model.last_request().last_result(), "Denied");
    }
}

#[test]
fn the_first_chapters_show_each_call_and_run_it_only_after_a_yes() {
    for chapter in between(2, 3) {
        let scene = chapter.scene();
        scene.script_calls([bash("touch refused"), bash("touch allowed # \u{202e}")]);
        let mut terminal = scene.launch(&["go"]).terminal();

        terminal.wait_for(r#"Allow bash {"command":"touch refused"}? [y/N]"#);
        terminal.type_line("");
        terminal.wait_for(r#"touch allowed # \u{202e}"}? [y/N]"#);
        terminal.type_line("y");

        terminal.wait().success();
        assert!(scene.exists("allowed") && !scene.exists("refused"));
    }
}
