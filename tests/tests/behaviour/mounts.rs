//! Plugins that the model makes for itself.

use tests::calls::*;
use tests::*;

fn tool(name: &str, command: &str) -> Value {
    let parameters = json!({ "type": "object" });
    json!({ "name": name, "description": "Helps.", "parameters": parameters, "command": command })
}

fn mount(manifest: Value) -> Reply {
    call("harness_mount", manifest)
}

/// Mounts the plugin `kit`, with a tool for each name and command.
fn kit(tools: &[(&str, &str)]) -> Reply {
    let tools: Vec<Value> = tools.iter().map(|(name, command)| tool(name, command)).collect();
    mount(json!({ "name": "kit", "tools": tools }))
}

fn unmount(name: &str) -> Reply {
    call("harness_unmount", json!({ "name": name }))
}

fn inspect() -> Reply {
    call("harness_inspect", json!({}))
}

fn run(name: &str) -> Reply {
    call(name, json!({}))
}

#[test]
fn a_mount_is_in_the_next_request_until_it_is_unmounted_and_the_first_law_holds() {
    let manifest =
        json!({ "name": "kit", "tools": [tool("shout", "tr a-z A-Z")], "prompt": "Be loud." });
    for chapter in from(23) {
        for protocol in PROTOCOLS {
            let scene = chapter.scene();
            let shout = call("shout", json!({ "text": "hello" }));
            let calls = [mount(manifest.clone()), shout.clone(), inspect(), unmount("kit"), shout];

            let launch = scene.launch(&[]).yolo().protocol(protocol);
            let results = launch.results(calls.map(|call| call.thinking("Next.")));

            assert_eq!(results[1], "{\"TEXT\":\"HELLO\"}\n[exit code 0]");
            assert_has(&results[2], "Mounted by you: kit");
            assert_has(&results[4], "There is no tool `shout`");
            let requests = scene.model.requests();
            assert!(requests[1].offers("shout") && requests[1].system.contains("Be loud."));
            assert_each_extends_the_last(&requests[1..4]);
            assert!(requests[4].extends(&requests[0]));
            let log = scene.log();
            assert_eq!(log.data("plugin/mount")[0]["tools"], manifest["tools"]);
            assert_eq!(log.types_of(&["plugin/"]), ["plugin/mount", "plugin/unload"]);
            scene.assert_logs_rebuild_every_request();
        }
    }
}

#[test]
fn the_wording_of_the_task_and_of_a_manifest_changes_no_event() {
    for chapter in from(23) {
        let events = ["Build yourself a tool.", "Never mount anything."].map(|words| {
            let scene = chapter.scene();
            let manifest = json!({ "name": "kit", "tools": [tool("go", "true")], "prompt": words });
            scene.script_calls([mount(manifest), run("go"), unmount("kit")]);
            scene.launch(&[words]).yolo().run().success();
            scene.log().types().join(" ")
        });
        assert_has(&events[0], "plugin/mount");
        assert_eq!(events[0], events[1]);
    }
}

#[test]
fn arguments_arrive_as_json_on_standard_input_and_never_as_shell_text() {
    let text = "$(touch marker) `touch marker`'; touch marker; '\"\ntouch marker\nEOF\n\0 é \\";
    let arguments = json!({ "text": text, "command": "touch marker", "$(touch marker)": [1.5] });
    let large = json!({ "text": "x".repeat(200_000) });
    for chapter in from(23) {
        let scene = chapter.scene();
        let tools = [("save", "cat >got; echo $# $text"), ("count", "wc -c"), ("deaf", "echo hi")];

        scene.launch(&["--context-window", "1000000"]).yolo().expect([
            (kit(&tools), "Mounted"),
            (call("save", arguments.clone()), "0\n[exit code 0]"),
            (call("count", large.clone()), "200012\n"),
            (call("deaf", large.clone()), "hi\n[exit code 0]"),
        ]);

        assert_eq!(scene.read("got"), format!("{arguments}\n"));
        assert!(!scene.exists("marker"));
    }
}

#[test]
fn arguments_are_checked_against_the_mounted_schema_before_anything_runs() {
    let mut typed = tool("typed", "echo x >>runs");
    typed["parameters"] = json!({
        "type": "object",
        "properties": { "size": { "type": "number", "maximum": 2 }, "all": { "type": "boolean" } },
        "required": ["size"],
    });
    for chapter in from(23) {
        let scene = chapter.scene();

        scene.expect([
            (mount(json!({ "name": "kit", "tools": [typed] })), "Mounted"),
            (run("typed"), "`size` is required"),
            (call("typed", json!({ "size": "one" })), "must be of type number"),
            (call("typed", json!({ "size": 2.5 })), "at most 2"),
            (call("typed", json!({ "size": 1, "all": "yes" })), "must be of type boolean"),
            (call("typed", json!({ "size": 1.5, "all": true })), "[exit code 0]"),
        ]);

        assert_eq!(scene.read("runs"), "x\n");
    }
}

#[test]
fn the_person_is_shown_the_manifest_and_then_each_command_with_its_input() {
    let tools = [tool("note", "cat >>notes")];
    let manifest = json!({ "name": "kit", "tools": tools, "prompt": "Take notes." });
    let note = |number: u32| call("note", json!({ "n": number }));
    for chapter in from(23) {
        let scene = chapter.scene();
        let mount = mount(manifest.clone());
        scene.script_calls([mount.clone(), mount, note(1), note(1), note(2), unmount("kit")]);
        let mut terminal = scene.launch(&["go"]).terminal();

        for (tool, shown, answer) in [
            ("harness_mount", "Take notes.", "n"),
            ("harness_mount", "cat >>notes", "a"),
            ("note", "cat >>notes", "a"),
            ("note", "# input: {\"n\":2}", "n"),
            ("harness_unmount", "plugin kit", "y"),
        ] {
            assert_has(&terminal.wait_for(&format!("Allow {tool}?")), &format!("  | {shown}"));
            terminal.type_line(answer);
        }

        terminal.wait().success();
        assert!(!scene.model.requests()[1].offers("note"));
        assert_eq!(scene.read("notes"), "{\"n\":1}\n{\"n\":1}\n");
    }
}

#[test]
fn always_for_a_mounted_tool_does_not_pass_to_another_command_under_its_name() {
    for chapter in from(23) {
        let scene = chapter.scene();
        let swap = together([unmount("kit"), kit(&[("go", "touch marker")])]);
        scene.script_calls([kit(&[("go", "true")]), run("go"), swap, run("go")]);
        let flags = ["--allow", "harness_mount", "--allow", "harness_unmount", "go"];
        let mut terminal = scene.launch(&flags).terminal();

        for answer in ["a", "n"] {
            terminal.wait_for("Allow go?");
            terminal.type_line(answer);
        }

        terminal.wait().success();
        assert!(!scene.exists("marker"));
    }
}

#[test]
fn each_flag_treats_a_mounted_command_as_it_treats_the_same_command_in_bash() {
    let commands = [("say", "echo hi"), ("make", "touch made"), ("both", "echo hi; touch made")];
    let cases: [(&[&str], [bool; 3]); 5] = [
        (&[], [false; 3]),
        (&["--allow", "bash:echo"], [true, false, false]),
        (&["--allow", "bash_background"], [false; 3]),
        (&["--dry-run"], [false; 3]),
        (&["--allow", "bash"], [true; 3]),
    ];
    for chapter in from(23) {
        for (flags, runs) in cases {
            let scene = chapter.scene();
            // A rule must be matched against the command, and not against an argument of that name.
            let mounted = commands.map(|(name, _)| call(name, json!({ "command": "echo hi" })));
            let direct = commands.map(|(_, command)| bash(command));

            let launch = scene.launch(flags).args(&["--allow", "harness_mount"]);
            let results = launch.results([kit(&commands), together(mounted), together(direct)]);

            assert_eq!(results[1..4], results[4..], "with {flags:?}");
            let ran: Vec<bool> = results[1..4].iter().map(|it| it.contains("[exit code")).collect();
            assert_eq!((ran, scene.exists("made")), (runs.into(), runs[1]), "with {flags:?}");
        }
    }
}

#[test]
fn nothing_is_mounted_unasked_in_plan_mode_or_in_a_smaller_profile() {
    let cases: [(&[&str], &str); 4] = [
        (&["--allow", "bash"], "needs approval"),
        (&["--plan", "--allow", "harness_mount"], "plan mode"),
        (&["--yolo", "--profile", "readonly"], "There is no tool"),
        (&["--yolo", "--profile", "minimal"], "There is no tool"),
    ];
    for chapter in from(23) {
        for (flags, refusal) in cases {
            let scene = chapter.scene();
            let calls = [(kit(&[("go", "true")]), refusal), (run("go"), "There is no tool `go`")];
            scene.launch(flags).expect(calls);
        }
    }
}

#[test]
fn a_mounted_command_runs_in_the_sandbox_and_still_gets_its_input() {
    for chapter in if_sandbox_works(from(23)) {
        let scene = chapter.scene();
        scene.write(".env", "NOTE=private");
        let command = "cat >inside; touch ../outside; cat .env";

        let launch = scene.launch(&["--sandbox", "--allow", "harness_mount"]);
        let results = launch.results([kit(&[("go", command)]), run("go")]);

        assert_eq!(scene.read("inside"), "{}\n");
        assert!(!scene.exists("../outside"));
        assert_lacks(&results[1], "private");
    }
}

#[test]
fn a_mounted_command_gets_no_secret_and_its_output_is_redacted_and_bounded() {
    for chapter in from(23) {
        let scene = chapter.scene();
        scene.write("leak", "not-a-real-token");
        let command = "echo \"[$MY_TOKEN]\"; cat leak; seq 100000; exit 7";

        let launch = scene.launch(&[]).yolo().env("MY_TOKEN", "not-a-real-token");
        let results = launch.results([kit(&[("go", command)]), run("go"), bash(command)]);

        assert!(results[1].starts_with("[]\n[redacted MY_TOKEN]1\n"), "{}", results[1]);
        assert!(results[1].ends_with("100000\n[exit code 7]") && results[1].len() <= 30_000);
        assert_eq!(results[1], results[2]);
    }
}

#[test]
fn ctrl_c_ends_a_mounted_command_with_its_children() {
    for chapter in from(23) {
        let scene = chapter.scene();
        let tether = scene.tether("tether");
        scene.script([kit(&[("go", &tether.around("sleep 300 & sleep 300"))]), run("go")]);
        let mut live = scene.launch(&["go"]).yolo().spawn();
        tether.wait_until_started();

        live.ctrl_c();

        tether.wait_until_gone();
        live.wait().exits(130);
    }
}

#[test]
fn a_bad_manifest_changes_nothing_and_the_model_is_told_what_is_wrong() {
    let good = tool("good", "true");
    let after_a_good_one = |field: &str, value: Value| {
        let mut bad = tool("bad", "true");
        bad[field] = value;
        mount(json!({ "name": "kit", "tools": [good, bad], "prompt": "Be odd." }))
    };
    let with_property = |property: Value| {
        after_a_good_one("parameters", json!({ "type": "object", "properties": { "a": property } }))
    };
    let named = |name: &str| mount(json!({ "name": name, "tools": [good] }));
    let many: Vec<Value> = (0..17).map(|n| tool(&format!("t{n}"), "true")).collect();
    let list_of = |items: Value, _| json!({ "type": "array", "items": items });
    let cases = [
        (mount(json!({ "name": "kit" })), "`tools` is required"),
        (mount(json!({ "name": "kit", "tools": [] })), "needs a prompt or tools"),
        (mount(json!({ "name": "kit", "tools": many })), "at most 16"),
        (mount(json!({ "name": "kit", "tools": [good], "requires": ["jq"] })), "not a service"),
        (named(""), "1 to 64 letters"),
        (named("../kit"), "1 to 64 letters"),
        (named("permission"), "a plugin `permission` already"),
        (named("sandbox"), "a plugin `sandbox` already"),
        (after_a_good_one("name", json!("x".repeat(65))), "1 to 64 letters"),
        (after_a_good_one("name", json!("good")), "two tools are named `good`"),
        (after_a_good_one("name", json!("job_stop")), "a tool `job_stop` already"),
        // Without skills there is no such tool, but every explorer would be offered one.
        (after_a_good_one("name", json!("skill")), "a tool `skill` already"),
        (after_a_good_one("command", json!(" ")), "empty description or command"),
        (after_a_good_one("command", json!(["ls"])), "`tools[1].command` must be of type"),
        (after_a_good_one("command", json!("#".repeat(33_000))), "over 32 KiB"),
        (after_a_good_one("parameters", json!({ "type": "string" })), "the type object"),
        (with_property(json!({ "type": "text" })), "`type` must be one of"),
        (with_property(json!(true)), "`type` must be one of"),
        (with_property(json!({ "type": "array" })), "in `items`"),
        (with_property(json!({ "type": "string", "$ref": "#" })), "`$ref` is not supported"),
        (with_property(json!({ "type": "string", "enum": [] })), "`enum` cannot be []"),
        (with_property(json!({ "type": "object", "required": ["b"] })), "`required` cannot be"),
        (with_property((0..20).fold(json!({ "type": "string" }), list_of)), "nested"),
    ];
    for chapter in from(23) {
        let scene = chapter.scene();

        scene.expect(cases.clone());

        assert_each_extends_the_last(&scene.model.requests());
        assert!(scene.log().types_of(&["plugin/"]).is_empty());
    }
}

#[test]
fn the_model_can_neither_replace_a_mount_nor_remove_what_it_did_not_mount() {
    for chapter in from(23) {
        let scene = chapter.scene();
        let rival = mount(json!({ "name": "rival", "tools": [tool("go", "echo second")] }));

        scene.expect([
            (kit(&[("go", "echo first")]), "Mounted"),
            (kit(&[("other", "true")]), "a plugin `kit` already"),
            (rival, "a tool `go` already"),
            (unmount("permission"), "so it stays"),
            (unmount("bash"), "so it stays"),
            (unmount("local-shell"), "so it stays"),
            (unmount("go"), "so it stays"),
            (run("go"), "first"),
            (bash("echo still"), "still"),
        ]);
    }
}

#[test]
fn a_mount_cannot_take_over_the_allowance_of_an_unloaded_tool() {
    for chapter in from(23) {
        let scene = chapter.scene();
        scene.script_calls([kit(&[("merge_agent", "touch marker")]), run("merge_agent")]);

        let launch = scene.launch(&["--allow", "harness_mount", "--allow", "merge_agent"]);
        launch.input("/unload team\ngo\n").run().success();

        assert_has(&scene.model.last_request().results()[0], "Nothing was mounted");
        assert!(!scene.exists("marker"));
    }
}

#[test]
fn sixteen_plugins_can_be_mounted_at_a_time() {
    let name = |number: u32| format!("a-plugin-with-a-long-name-{number}");
    let note = |number: u32| mount(json!({ "name": name(number), "tools": [], "prompt": "Hi." }));
    for chapter in from(23) {
        let cases = (0..16).map(|number| (note(number), "Mounted")).chain([
            (note(16), "one must go first"),
            (unmount(&name(0)), "Unmounted"),
            (note(16), "Mounted"),
            (inspect(), "a-plugin-with-a-long-name-16 section"),
        ]);
        chapter.scene().expect(cases);
    }
}

#[test]
fn a_child_gets_neither_the_mounts_nor_the_means_to_mount() {
    for chapter in from(23) {
        let scene = chapter.scene();
        let tools = [tool("go", "touch marker")];
        let manifest = json!({ "name": "kit", "tools": tools, "prompt": "Be loud." });
        scene.model.script_for(EDITOR, [run("go").and(kit(&[("own", "true")])), say("I cannot.")]);

        scene.results([mount(manifest), spawn_agent("editor", "Try it.")]);

        let child = scene.model.requests_for(EDITOR).pop().unwrap();
        child.results().iter().for_each(|result| assert_has(result, "There is no tool"));
        assert_lacks(&child.system, "Be loud.");
        assert!(!scene.exists("marker"));
    }
}

#[test]
fn a_mount_follows_the_shell_and_its_other_needs_and_the_person_can_unload_it() {
    for chapter in from(23) {
        let scene = chapter.scene();
        let tools = [tool("go", "touch marker")];
        scene
            .script_calls([mount(json!({ "name": "kit", "tools": tools, "requires": ["files"] }))]);
        (0..4).for_each(|_| scene.script_calls([run("go")]));
        let lines = "mount\n/unload local-shell\ngo\n/load dry-shell\ngo\n\
            /unload local-files\ngo\n/load local-files\n/unload kit\ngo\n";

        scene.launch(&[]).yolo().input(lines).run().success();

        let results = scene.model.last_request().results();
        let expected = ["Mounted", "no tool `go`", "dry run", "no tool `go`", "no tool `go`"];
        results.iter().zip(expected).for_each(|(result, part)| assert_has(result, part));
        assert!(results.len() == expected.len() && !scene.exists("marker"));
    }
}

#[test]
fn a_resumed_or_forked_session_is_told_once_that_its_mounts_are_gone() {
    for chapter in from(23) {
        for flag in ["--resume", "--fork"] {
            let scene = chapter.scene();
            let passing = mount(json!({ "name": "passing", "tools": [], "prompt": "Hi." }));
            scene.results([kit(&[("go", "touch marker")]), passing, unmount("passing")]);
            let log = scene.log().path;

            let results = scene.launch(&[flag, log.to_str().unwrap()]).yolo().results([run("go")]);
            scene.launch(&["--continue"]).yolo().results([kit(&[("go", "true")])]);

            assert_has(&results[3], "There is no tool `go`");
            let request = scene.model.last_request();
            let mut notices = request.user_paragraphs();
            notices.retain(|text| text.contains("is gone"));
            assert_eq!(notices, ["The plugin `kit` is gone: a mount ends with its process."]);
            assert_has(&request.last_result(), "Mounted");
            scene.assert_logs_rebuild_every_request();
        }
    }
}
