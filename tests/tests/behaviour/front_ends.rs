//! What each front end shows, and which one a run gets.

use tests::calls::*;
use tests::*;

/// Runs a task on a terminal, and gives what the window shows at the end.
fn seen(launch: Launch) -> String {
    let mut live = launch.terminal();
    live.wait_for_exit().success();
    live.window().text()
}

/// Fails unless every line of the output is JSON. Gives the events, and the result's data.
#[track_caller]
fn parse(outcome: &Outcome) -> (Vec<Value>, Value) {
    let parse_line = |line| serde_json::from_str(line).unwrap_or_else(|_| panic!("{outcome}"));
    let mut lines: Vec<Value> = outcome.stdout.lines().map(parse_line).collect();
    let last = lines.pop().unwrap();
    assert_eq!(last["type"], "result");
    (lines, last["data"].clone())
}

#[test]
fn only_a_capable_terminal_gets_the_terminal_front_end() {
    for chapter in from(25) {
        let scene = chapter.scene();
        let shown = |launch: Launch| {
            scene.script_calls([bash("echo hi")]);
            seen(launch)
        };
        let launch = || scene.launch(&["go"]).yolo();
        assert_has(&shown(launch()), "* bash echo hi");

        let raw = r#"* bash {"command":"echo hi"}"#;
        assert_has(&shown(launch().args(&["--plain"])), raw);
        assert_has(&shown(launch().env("TERM", "dumb")), raw);
        assert_has(&shown(launch().within(r#""$@" | cat"#)), raw);
        assert_has(&shown(launch().within(r#""$@" </dev/null"#)), raw);
        scene.user_settings(json!({ "plain": true }));
        assert_has(&shown(launch()), raw);
    }
}

#[test]
fn the_model_is_sent_the_same_whichever_front_end_is_there() {
    for chapter in from(25) {
        let scene = chapter.scene();
        for flags in [&["go"][..], &["go", "--plain"], &["go", "--json"]] {
            scene.script_calls([bash("echo hi").thinking("Hmm.")]);
            seen(scene.launch(flags).yolo());
        }
        let bodies: Vec<String> =
            scene.model.requests().into_iter().map(|sent| sent.body).collect();
        // The server numbers its calls, so only the first of each run is the same to the byte.
        assert!(bodies.len() == 6 && bodies[0] == bodies[2] && bodies[0] == bodies[4]);
        scene.assert_logs_rebuild_every_request();
    }
}

#[test]
fn the_status_line_shows_the_time_reasoning_and_a_commands_last_line_and_then_goes() {
    for chapter in from(25) {
        let (scene, gate) = (chapter.scene(), Gate::new());
        let latch = scene.latch("latch");
        scene.write("progress", "built one\nbuilt two with hunter2-hunter2\n");
        let command = format!("cat progress; {}", latch.command());
        scene.script_calls([bash(&command).thinking("First.\nTry a build").held(&gate)]);
        let mut live = scene.launch(&["go"]).yolo().env("MY_TOKEN", "hunter2-hunter2").terminal();
        live.wait_to_see("s thinking: Try a build");
        gate.open();
        live.wait_to_see("s running: built two with");
        latch.release();

        assert_lacks(&live.wait_for_exit().success().stdout, "hunter2");
        let shown = live.window().text();
        assert!(!shown.contains("thinking") && !shown.contains("running"), "{shown}");
    }
}

#[test]
fn markdown_is_styled_and_code_stays_as_written() {
    for chapter in from(25) {
        let scene = chapter.scene();
        let text = "Run `ls` **now**, **`here`** on **/*.rs\n```\na **b** `c`\n```\n2 ** 8 ** 2";
        scene.script([say(text).forever()]);
        let mut live = scene.launch(&["go"]).terminal();
        assert_has(&live.wait_for_exit().success().stdout, "\x1b[1mnow\x1b[0m");
        assert_has(
            &live.window().text(),
            "Run ls now, here on **/*.rs\n```\na **b** `c`\n```\n2 ** 8 ** 2",
        );

        assert_has(&seen(scene.launch(&["go"]).env("NO_COLOR", "1")), text);
    }
}

#[test]
fn a_terminal_shows_how_a_long_output_ends() {
    for chapter in from(25) {
        let scene = chapter.scene();
        scene.script_calls([bash("seq 40; echo; echo all passed | tr a-z A-Z; echo")]);
        let shown = seen(scene.launch(&["go"]).yolo());
        assert_has(&shown, "  1\n  2\n  (37 more lines)\n  40\n  ALL PASSED\n  [exit code 0]");
    }
}

#[test]
fn a_diff_that_was_approved_is_not_shown_again() {
    for chapter in from(25) {
        let scene = chapter.scene();
        scene.write("f", "old\n");
        scene.script_calls([edit("f", "old", "new")]);
        let mut live = scene.launch(&["go"]).terminal();
        live.wait_to_see("? |");
        live.send("y\r");
        live.wait_for_exit().success();

        assert_eq!(scene.read("f"), "new\n");
        assert_eq!(live.window().text().matches("+new").count(), 1);
    }
}

#[test]
fn a_diff_has_context_on_a_terminal_and_none_in_a_script() {
    for chapter in from(25) {
        let scene = chapter.scene();
        scene.write("f", "1\n2\n3\n4\nold\n5\n");
        scene.script_calls([edit("f", "old", "new")]);
        let shown = seen(scene.launch(&["go"]).yolo());
        assert_has(&shown, "* edit f\n");
        assert_has(&shown, "@@ line 5\n   2\n   3\n   4\n  -old\n  +new\n   5\n");

        scene.script_calls([edit("f", "new", "old")]);
        assert_has(&scene.run(&["--yolo", "go"]).stdout, "@@ line 5\n  -new\n  +old\ndone");
    }
}

#[test]
fn escape_codes_from_a_model_or_a_tool_stay_text() {
    for chapter in from(25) {
        let (scene, gate) = (chapter.scene(), Gate::new());
        let latch = scene.latch("latch");
        let code = "\x1b[5C";
        scene.write("f", format!("{code}printed\n"));
        let calls =
            bash(&format!("cat f; {} # {code}", latch.command())).and(edit("f", "printed", code));
        scene.script_calls([say(&format!("`{code}`\n{code}open"))
            .and(calls)
            .thinking(code)
            .held(&gate)]);
        let mut live = scene.launch(&["go"]).yolo().terminal();
        live.wait_to_see(r"\u{1b}[5Copen");
        gate.open();
        live.wait_to_see(r"running: \u{1b}[5Cprinted");
        latch.release();
        assert_lacks(&live.wait().success().stdout, code);
    }
}

#[test]
fn json_is_the_log_line_for_line_and_then_a_result() {
    for chapter in from(25) {
        let scene = chapter.scene();
        scene.script([
            say("Looking.").and(bash("echo hi")).usage(10, 0, 2),
            say("It says\nhi.").usage(20, 5, 3),
        ]);
        let outcome = scene.launch(&["--json", "--debug", "go"]).yolo().run().success();

        let (events, result) = parse(&outcome);
        let log = scene.read(result["log"].as_str().unwrap());
        assert_eq!(events.len(), log.lines().count());
        for (event, line) in events.iter().zip(log.lines()) {
            let mut logged: Value = serde_json::from_str(line).unwrap();
            logged["time"] = event["time"].clone();
            assert_eq!(*event, logged);
        }
        assert_eq!(result["outcome"], "done");
        assert_eq!(result["answer"], "It says\nhi.");
        assert_eq!([&result["usage"]["input"], &result["usage"]["output"]], [30, 5]);
    }
}

#[test]
fn json_ends_with_a_result_however_the_run_fails() {
    for chapter in from(25) {
        let scene = chapter.scene();
        scene.script([say("An old answer."), http_error(400, "no good"), bash("true")]);
        scene.run(&["go"]).success();
        let cases: [(&[&str], i32, &str); 5] = [
            (&["--continue", "go"], 1, "failed"),
            (&["--yolo", "--max-steps", "1", "go"], 3, "stopped-short"),
            (&["--no-such-flag"], 2, "wrong-usage"),
            (&["--resume", "absent", "go"], 2, "wrong-usage"),
            (&["--quiet", "go"], 2, "wrong-usage"),
        ];
        for (flags, status, word) in cases {
            let (_, result) = parse(&scene.launch(&["--json"]).args(flags).run().exits(status));
            assert_eq!(result["outcome"], word);
            assert_eq!(result["error"].is_string(), status != 3, "{result}");
            assert_eq!(result["answer"], Value::Null);
        }

        scene.script([say("Half").held(&Gate::new())]);
        let mut live = scene.launch(&["--json", "go"]).spawn();
        live.wait_for("request/start");
        live.ctrl_c();
        assert_eq!(parse(&live.wait().exits(130)).1["outcome"], "cancelled");
    }
}

#[test]
fn in_a_json_conversation_what_a_command_prints_goes_to_standard_error() {
    for chapter in from(25) {
        let scene = chapter.scene();
        scene.user_settings(json!({ "quiet": true }));
        scene.script([say("One."), say("Two.")]);
        let outcome = scene.launch(&["--json"]).input("one\n/help\n/new\ntwo\n").run().success();

        let (events, result) = parse(&outcome);
        assert_eq!(events.iter().filter(|event| event["seq"] == 1).count(), 2);
        assert_eq!(result["answer"], "Two.");
        assert_has(&outcome.stderr, "list the commands");
    }
}

#[test]
fn the_result_tells_of_a_turn_that_failed_of_each_denial_and_of_the_cost() {
    for chapter in from(25) {
        let scene = chapter.scene();
        scene.script([
            http_error(400, "out of order"),
            write("a", "").usage(2_000, 0, 0),
            say("done"),
        ]);
        let launch = scene.launch(&["--json"]).env("LLM_PRICES", "1000,0,0");

        let outcome = launch.input("one\ntwo\n").run().exits(1);

        let last: Value = serde_json::from_str(outcome.stdout.lines().last().unwrap()).unwrap();
        let result = &last["data"];
        assert_eq!(result["outcome"], "failed");
        assert_has(result["error"].as_str().unwrap(), "out of order");
        assert_eq!(result["denied"][0]["tool"], "write");
        assert!(result["cost"].as_f64().unwrap() >= 2.0, "{result}");
    }
}
