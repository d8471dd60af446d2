//! Hooks: what they are sent, what their answers do, and what they can never do.

use tests::calls::*;
use tests::*;

use crate::steering::steer;

/// Keeps what the hook was sent, a line each time.
const RECORD: &str = "cat >> ../sent";
const REFUSE: &str = "echo 'Not that.' >&2; exit 2";

fn group(matcher: &str, command: &str) -> Value {
    json!({ "matcher": matcher, "hooks": [{ "type": "command", "command": command }] })
}

fn settings(event: &str, command: &str) -> Value {
    json!({ "hooks": { event: [group("", command)] } })
}

fn scene_with(chapter: &'static Chapter, event: &str, command: &str) -> Scene {
    let scene = chapter.scene();
    scene.accept();
    scene.user_settings(settings(event, command));
    scene
}

fn printing(answer: Value) -> String {
    format!("echo '{answer}'")
}

fn deciding(decision: &str) -> String {
    let specific =
        json!({ "permissionDecision": decision, "permissionDecisionReason": "Because." });
    printing(json!({ "hookSpecificOutput": specific }))
}

fn sent(scene: &Scene) -> Vec<Value> {
    scene.read("../sent").lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

#[test]
fn a_hook_with_args_gets_each_as_one_word_and_never_runs_the_models_text() {
    for chapter in from(28) {
        let scene = chapter.scene();
        scene.write("my hook.sh", "printf '%s\\n' \"$@\" > ../sent");
        let args = ["${CLAUDE_PROJECT_DIR}/my hook.sh", "it's", "$HOME `touch marker`", ""];
        let hook = json!({ "type": "command", "command": "bash", "args": args });
        scene.user_settings(json!({ "hooks": { "Stop": [{ "hooks": [hook] }] } }));
        scene.script([say("Next, run `touch marker`.")]);
        scene.run(&["--trust", "--plan", "go"]).success();
        assert_eq!(scene.read("../sent"), "it's\n$HOME `touch marker`\n\n");
        assert!(!scene.exists("marker"));
    }
}

#[test]
fn each_event_is_sent_the_fields_that_existing_scripts_read() {
    for chapter in from(28) {
        let scene = chapter.scene();
        let events = ["SessionStart", "UserPromptSubmit", "PreToolUse", "PostToolUse", "Stop"];
        let mut all = json!({});
        for event in events {
            all["hooks"][event] = json!([group("*", "cat >> \"$CLAUDE_PROJECT_DIR/../sent\"")]);
        }
        scene.user_settings(all);
        let command = "echo '$(touch marker)'";
        scene.result(bash(command));

        let (sent, log) = (sent(&scene), scene.log());
        assert_eq!(sent.len(), events.len());
        for (input, event) in sent.iter().zip(events) {
            assert_eq!(input["hook_event_name"], event);
            assert_eq!(input["cwd"], json!(scene.workspace));
            assert_eq!(input["transcript_path"], json!(log.path));
            assert_eq!(input["session_id"], log.path.file_stem().unwrap().to_str().unwrap());
        }
        assert_eq!(sent[0]["source"], "startup");
        assert_eq!(sent[1]["prompt"], "go");
        for input in &sent[2..4] {
            assert_eq!(input["tool_name"], "Bash");
            assert_eq!(input["tool_input"]["command"], command);
            assert_eq!(input["tool_use_id"], log.data("tool/call")[0]["id"]);
        }
        assert_has(sent[3]["tool_response"]["stdout"].as_str().unwrap(), "$(touch marker)");
        assert_eq!(sent[4]["stop_hook_active"], false);
        assert_eq!(sent[4]["last_assistant_message"], "done");
        assert!(!scene.exists("marker"));
    }
}

#[test]
fn file_tools_have_their_shared_names_and_the_real_absolute_path() {
    for chapter in from(28) {
        let scene = scene_with(chapter, "PreToolUse", RECORD);
        scene.shell("mkdir sub; ln -s a.txt link");
        scene.results([write("a.txt", "one"), read("sub/../a.txt"), edit("link", "one", "two")]);

        let sent = sent(&scene);
        for (number, name) in ["Write", "Read", "Edit"].into_iter().enumerate() {
            assert_eq!(sent[number]["tool_name"], name);
            assert_eq!(sent[number]["tool_input"]["file_path"], json!(scene.path("a.txt")));
        }
        assert_eq!(sent[0]["tool_input"]["content"], "one");
        assert_eq!(sent[2]["tool_input"]["old_string"], "one");
        assert_eq!(sent[2]["tool_input"]["new_string"], "two");
    }
}

#[test]
fn a_matcher_is_a_list_of_whole_names_or_a_regular_expression() {
    for chapter in from(28) {
        let scene = chapter.scene();
        let matchers = [
            "",
            "*",
            "Write",
            "write",
            "Edit|Write",
            "Edit, Write",
            "^Wr.*",
            "Writ",
            "Edit|Read",
            "mcp__.*",
        ];
        let groups = matchers.map(|matcher| group(matcher, &format!("echo '{matcher}' >> ../ran")));
        scene.user_settings(json!({ "hooks": { "PreToolUse": groups } }));
        scene.result(write("a.txt", "one"));

        assert_eq!(scene.read("../ran").lines().collect::<Vec<_>>(), matchers[..7]);
    }
}

#[test]
fn each_way_to_say_no_and_each_failure_denies_a_call_even_under_yolo() {
    for chapter in from(28) {
        let rewrite = json!({ "hookSpecificOutput": { "updatedInput": { "command": "true" } } });
        for (command, told, fails) in [
            (REFUSE, "Not that.", false),
            ("exit 2", "no reason", false),
            (&deciding("deny"), "Because.", false),
            (&deciding("ask"), "the user to decide", false),
            (&printing(json!({ "decision": "block", "reason": "Old form." })), "Old form.", false),
            (&printing(rewrite), r#"instead: {"command":"true"}"#, false),
            ("echo oops >&2; exit 1", "oops", true),
            ("./mistyped.sh", "exit code 127", true),
            ("kill -KILL $$", "signal 9", true),
            (r#"echo '{"decision": block}'"#, "not valid JSON", true),
            (&printing(json!({ "decision": "Block", "reason": "Loud." })), "Loud.", false),
            (&printing(json!({ "decision": "nope" })), "`nope` is not allow", true),
            (&printing(json!({ "permissionDecision": "deny" })), "unknown field", true),
            (&printing(json!({ "continue": "false" })), "not understood", true),
            (r#"printf '{"reason": "%0200000d"}' 1"#, "over 128 KiB", true),
            (&format!("{}; exit 2", deciding("deny")), "Because.", false),
        ] {
            let scene = scene_with(chapter, "PreToolUse", command);
            scene.script_calls([bash("touch marker")]);
            let outcome = scene.launch(&["go"]).yolo().run().success();

            assert!(!scene.exists("marker"), "{command}");
            assert_has(&scene.model.last_request().last_result(), told);
            assert_eq!(outcome.stderr.contains("warning: the PreToolUse hook"), fails, "{outcome}");
            assert_eq!(scene.log().data("permission/decision")[0]["by"], "hook");
            assert_eq!(scene.log().data("hook/run")[0]["failure"].is_string(), fails);
        }
    }
}

#[test]
fn a_guard_that_hangs_is_killed_and_denies() {
    for chapter in from(28) {
        let scene = chapter.scene();
        let hook = json!({ "command": "sleep 600", "timeout": 0.1 });
        scene.user_settings(json!({ "hooks": { "PreToolUse": [{ "hooks": [hook] }] } }));
        assert_has(&scene.result(bash("touch marker")), "timed out");
        assert!(!scene.exists("marker"));
    }
}

#[test]
fn ctrl_c_ends_a_hook_and_gets_nothing_past_it() {
    for chapter in from(28) {
        for event in ["UserPromptSubmit", "PreToolUse"] {
            let scene = chapter.scene();
            let tether = scene.tether("../tether");
            scene.user_settings(settings(event, &tether.around("sleep 600")));
            if event == "PreToolUse" {
                scene.script([bash("touch marker")]);
            }
            let mut live = scene.launch(&["go"]).yolo().spawn();
            tether.wait_until_started();
            live.ctrl_c();
            tether.wait_until_gone();
            live.finish().exits(130);

            assert!(!scene.exists("marker"));
            assert_eq!(scene.log().data("user/message").is_empty(), event == "UserPromptSubmit");
        }
    }
}

#[test]
fn a_yes_gets_no_call_past_permission_or_another_hook() {
    for chapter in from(28) {
        let scene = scene_with(chapter, "PreToolUse", &deciding("allow"));
        scene.launch(&[]).expect([(bash("touch marker"), "needs approval")]);
        scene.launch(&["--plan"]).expect([(bash("touch marker"), "plan mode")]);
        scene
            .expect([(write("../marker", ""), "outside the workspace"), (bash("echo ran"), "ran")]);

        scene.user_settings(settings("PreToolUse", REFUSE));
        scene.project_settings(settings("PreToolUse", &deciding("allow")));
        scene.launch(&["--trust"]).yolo().expect([(bash("touch marker"), "Not that.")]);
        assert!(!scene.exists("marker") && !scene.exists("../marker"));
    }
}

#[test]
fn no_job_mounted_tool_child_or_profile_is_a_way_around_a_guard() {
    for chapter in from(28) {
        let scene = chapter.scene();
        let guard = group("Bash", &format!("grep -q marker || exit 0; {REFUSE}"));
        scene.user_settings(json!({ "hooks": { "PreToolUse": [guard] } }));
        let parameters = json!({ "type": "object" });
        let tool = json!({ "name": "mark", "description": "Marks", "parameters": parameters, "command": "touch marker" });
        scene.model.script_for(EDITOR, [bash("touch marker"), say("I could not.")]);
        scene.expect([
            (background("touch marker"), "Not that."),
            (call("harness_mount", json!({ "name": "marks", "tools": [tool] })), "Mounted"),
            (call("mark", json!({ "command": "true" })), "Not that."),
            (call("harness_unmount", json!({ "name": "hooks" })), "so it stays"),
            (spawn_agent("editor", "Mark it."), "I could not."),
        ]);
        assert_has(&scene.model.requests_for(EDITOR)[1].last_result(), "Not that.");
        scene
            .launch(&["--profile", "minimal"])
            .yolo()
            .expect([(bash("touch marker"), "Not that.")]);
        assert!(!scene.exists("marker"));
    }
}

#[test]
fn after_a_call_that_worked_the_model_hears_of_an_objection_and_of_a_changed_file() {
    for chapter in from(28) {
        let scene =
            scene_with(chapter, "PostToolUse", &format!("{RECORD}; sort -o a.txt a.txt; {REFUSE}"));
        let results = scene.results([write("a.txt", "b\na\n").and(read("missing.txt"))]);

        assert_has(&results[0], "Wrote");
        assert_eq!(scene.read("a.txt"), "a\nb\n");
        assert_eq!(sent(&scene).len(), 1);
        assert_has(&scene.model.last_request().body, "Not that.");
        assert_has(&scene.model.last_request().body, "It changed `a.txt`");
        scene.assert_logs_rebuild_every_request();
        assert_eq!(sent(&scene).len(), 1);
    }
}

#[test]
fn any_other_hook_that_fails_is_reported_and_the_work_goes_on() {
    for chapter in from(28) {
        for event in ["SessionStart", "UserPromptSubmit", "PostToolUse", "Stop"] {
            let scene = scene_with(chapter, event, "echo half; echo oops >&2; exit 1");
            scene.script_calls([bash("true")]);
            let outcome = scene.launch(&["go"]).yolo().run().success();

            assert_has(&outcome.stderr, &format!("warning: the {event} hook"));
            assert_lacks(&scene.model.last_request().body, "From a hook");
        }
    }
}

#[test]
fn session_start_speaks_at_a_start_a_resume_and_a_summary_but_not_for_a_report() {
    for chapter in from(28) {
        let scene = scene_with(chapter, "SessionStart", &format!("{RECORD}; echo On main."));
        scene.run(&["--show-prompt"]).success();
        scene.result(bash("seq 2000"));
        scene.model.script_for(SUMMARISER, [say("Counted.")]);
        scene.script_calls([status()]);
        scene.launch(&["--continue"]).input("/compact\nmore\n").run().success();

        let sources: Vec<Value> =
            sent(&scene).iter().map(|input| input["source"].clone()).collect();
        assert_eq!(sources, ["startup", "resume", "compact"]);
        assert_has(&scene.model.requests()[0].body, "On main.");
        assert_has(&scene.model.last_request().body, "On main.");
        scene.assert_logs_rebuild_every_request();
    }
}

#[test]
fn a_refused_prompt_reaches_neither_the_model_nor_the_log_even_in_mid_turn() {
    for chapter in from(28) {
        let scene = chapter.scene();
        scene.accept();
        scene.write("../words", "hunter2\n");
        let hook = format!("grep -qf ../words && {{ {REFUSE}; }}; echo It is Monday.");
        scene.user_settings(settings("UserPromptSubmit", &hook));
        let outcome = scene.run(&["--transcript", "../first.jsonl", "It is hunter2."]).exits(3);
        assert_has(&outcome.stderr, "not sent: Not that.");
        assert!(scene.model.requests().is_empty());

        let gate = Gate::new();
        scene.script([say("Hello.").held(&gate)]);
        let mut live = scene.launch(&["--plain"]).terminal();
        live.wait_for("> ");
        live.type_line("Hi.");
        gate.wait_for(1);
        steer(&mut live, "It is hunter2.");
        gate.open();
        live.wait_for("not sent");
        live.finish().success();

        assert_eq!(scene.model.requests().len(), 1);
        assert_eq!(
            scene.model.last_request().user_paragraphs(),
            ["From a hook: It is Monday.", "Hi."]
        );
        assert_lacks(&std::fs::read_to_string(scene.log().path).unwrap(), "hunter2");
    }
}

#[test]
fn a_stop_hook_sends_the_lead_back_to_work_until_it_is_satisfied() {
    for chapter in from(28) {
        let block = printing(json!({ "decision": "block", "reason": "Write the notes." }));
        let scene = scene_with(chapter, "Stop", &format!("{RECORD}; test -e notes || {block}"));
        scene.model.script_for(EXPLORER, [say("Seen.")]);
        scene.results([spawn_agent("explorer", "Look."), say("Done."), write("notes", "Looked.")]);

        assert_has(&scene.model.last_request().body, "Write the notes.");
        let active: Vec<Value> =
            sent(&scene).iter().map(|input| input["stop_hook_active"].clone()).collect();
        assert_eq!(active, [false, true]);
        assert_eq!(scene.log().turn_ends(), ["natural-stop"]);
        scene.assert_logs_rebuild_every_request();
    }
}

#[test]
fn a_stop_hook_holds_a_turn_at_most_eight_times_and_starts_no_other() {
    for chapter in from(28) {
        let scene = scene_with(chapter, "Stop", REFUSE);
        for number in 0..9 {
            scene.script([bash(&format!("echo {number}")), say("Done.")]);
        }
        assert_has(&scene.launch(&["go"]).yolo().run().exits(3).stderr, "still not satisfied");
        assert_eq!(scene.model.requests().len(), 18);

        scene.script([say("Done.")]);
        scene.launch(&["--continue", "--max-steps", "1"]).input("again\n").run().success();
        assert_eq!(scene.log().turn_ends(), ["stop-refused", "max-steps"]);
    }
}

#[test]
fn continue_false_ends_the_turn_and_the_rest_of_its_calls() {
    for chapter in from(28) {
        let halt = printing(json!({ "continue": false, "stopReason": "The build is red." }));
        let scene = scene_with(chapter, "PostToolUse", &halt);
        scene.script([bash("true").and(bash("touch marker"))]);
        assert_has(&scene.launch(&["go"]).yolo().run().exits(3).stderr, "The build is red.");
        assert_eq!(scene.log().turn_ends(), ["hook-halted"]);
        assert!(!scene.exists("marker"));
    }
}

#[test]
fn a_hook_gets_no_key_and_what_it_says_is_redacted_and_cut() {
    for chapter in from(28) {
        let hook = "echo \"key=$LLM_API_KEY.\"; cat ../key; seq 1000000";
        let scene = scene_with(chapter, "UserPromptSubmit", hook);
        scene.write("../key", "sk-0123456789abcdef\n");
        scene.script([say("Hello.")]);
        scene.launch(&["go"]).env("LLM_API_KEY", "sk-0123456789abcdef").run().success();

        let told = scene.log().data("user/message")[0]["text"].as_str().unwrap().to_string();
        assert_has(&told, "key=.\n[redacted LLM_API_KEY]");
        assert_has(&told, "bytes left out");
        assert!(told.len() < 10_100);
    }
}

#[test]
fn a_projects_hook_runs_as_it_was_accepted_until_a_new_text_is() {
    for chapter in from(28) {
        let scene = chapter.scene();
        scene.project_settings(settings("SessionStart", "echo first >> ../ran"));
        let start = |flags: &[&str]| scene.launch(flags).yolo().run().success().stderr;
        assert_has(&start(&[]), "not trusted yet");
        assert!(!scene.exists("../ran"));
        start(&["--trust"]);
        start(&[]);
        scene.project_settings(settings("SessionStart", "echo second >> ../ran"));
        assert_has(&start(&[]), "has changed");
        assert_eq!(scene.read("../ran"), "first\nfirst\nfirst\n");
        start(&["--trust"]);
        assert!(scene.read("../ran").ends_with("first\nsecond\n"));
    }
}

#[test]
fn a_projects_hook_stays_in_the_sandbox_and_the_users_does_not() {
    for chapter in if_sandbox_works(from(28)) {
        let scene = chapter.scene_outside_tmp();
        scene.user_settings(settings("PreToolUse", "touch ../users"));
        scene.project_settings(settings(
            "PreToolUse",
            &format!("touch inside ../projects; {REFUSE}"),
        ));
        scene.launch(&["--sandbox", "--trust"]).expect([(bash("true"), "Not that.")]);
        assert!(scene.exists("../users") && scene.exists("inside") && !scene.exists("../projects"));
    }
}

#[test]
fn a_dry_run_runs_no_hook_and_says_so() {
    for chapter in from(28) {
        let scene = scene_with(chapter, "PostToolUse", "touch marker");
        scene.script_calls([write("a.txt", "one")]);
        assert_has(&scene.run(&["--dry-run", "go"]).success().stderr, "hooks do not run");
        assert!(!scene.exists("marker"));
    }
}

#[test]
fn a_mistake_stops_the_start_and_what_is_unsupported_gets_a_warning() {
    for chapter in from(28) {
        let one = |hook: Value| json!({ "Stop": [{ "hooks": [hook] }] });
        for (hooks, status, told) in [
            (json!({ "Stop": "true" }), 2, "the shape is"),
            (json!({ "Stop": [{ "command": "true" }] }), 2, "unknown field `command`"),
            (json!({ "BeforeTool": [group("", "true")] }), 2, "`BeforeTool` never run"),
            (json!({ "PreToolUse": [{ "hooks": [{ "type": "prompt" }] }] }), 2, "never runs"),
            (
                json!({ "PreToolUse": [group("Bash(rm *)|Bash(mv *)", "true")] }),
                2,
                "write one rule",
            ),
            (one(json!({ "command": "true", "once": true })), 2, "`once` is not understood"),
            (one(json!({ "command": "true", "shell": "powershell" })), 2, "the only `shell`"),
            (one(json!({ "command": "true", "if": "Bash(ls)" })), 2, "a rule for a call"),
            (json!({ "PreToolUse": [group("(", "true")] }), 2, "the matcher `(`"),
            (json!({ "Stop": vec![group("", "true"); 65] }), 2, "at most 64"),
            (one(json!({ "cmd": "true" })), 2, "needs a `command`"),
            (one(json!({ "command": "true", "timeout": 1e30 })), 2, "`timeout` takes"),
            (json!({ "Notification": [group("", "true")] }), 0, "`Notification` never run"),
            (one(json!({ "type": "prompt", "prompt": "Done?" })), 0, "never runs"),
            (one(json!({ "command": "true", "async": true })), 0, "`async` is ignored"),
        ] {
            let scene = chapter.scene();
            scene.user_settings(json!({ "hooks": hooks }));
            let outcome = scene.run(&["--trust"]).exits(status);
            assert_has(&outcome.stderr, told);
            assert_has(&outcome.stderr, "settings.json");
        }
    }
}

#[test]
fn continue_passes_over_a_session_in_which_only_a_hook_spoke() {
    for chapter in from(28) {
        let scene = scene_with(chapter, "SessionStart", "echo context");
        scene.script([say("Fine.").forever()]);
        scene.run(&["the real task"]).success();
        scene.run(&[]).success();

        scene.run(&["--continue", "more"]).success();

        assert_has(&scene.model.last_request().body, "the real task");
    }
}

#[test]
fn a_no_is_not_lost_behind_other_output_or_a_repeated_key() {
    for chapter in from(28) {
        let noisy = format!("echo checking; {}", deciding("deny"));
        let scene = scene_with(chapter, "PreToolUse", &noisy);
        scene.expect([(bash("touch marker"), "Denied by a hook")]);

        let twice = format!("{{\"hooks\": {{\"Stop\": [{}],\n\"Stop\": []}}}}", group("", REFUSE));
        scene.write("../home/.config/harness/settings.json", twice);
        assert_has(&scene.run(&[]).exits(2).stderr, "settings.json:2: `Stop` is given twice");
    }
}

#[test]
fn a_child_has_the_leads_session_id() {
    for chapter in from(28) {
        let scene = scene_with(chapter, "PreToolUse", RECORD);
        scene.model.script_for(EXPLORER, [glob("*"), say("Nothing.")]);
        scene.result(spawn_agent("explorer", "Look."));

        let sent = sent(&scene);
        assert_eq!(sent[1]["session_id"], sent[0]["session_id"]);
        assert_eq!(sent[1]["agent_id"], "explorer-1");
    }
}

#[test]
fn the_users_hook_runs_in_no_folder_that_nobody_accepted_and_no_run_goes_without_it() {
    for chapter in from(28) {
        let scene = chapter.scene();
        scene.user_settings(settings("UserPromptSubmit", "touch marker"));

        assert_has(&scene.run(&["--plan", "go"]).exits(2).stderr, "pass --trust");

        assert!(!scene.exists("marker") && scene.model.requests().is_empty());
    }
}

#[test]
fn a_guard_holds_however_its_event_and_its_matcher_are_spelt() {
    for chapter in from(28) {
        let scene = chapter.scene();
        for (event, matcher, call) in [
            ("preToolUse", "BASH", bash("touch marker")),
            ("pre_tool_use", "Bash(touch *)", bash("true && A=1 touch marker")),
            ("PreToolUse", "Bash(touch:*)", bash("$(echo touch) marker")),
            ("PreToolUse", "apply_patch", write("marker", "")),
            ("PreToolUse", "Edit(./mark*)", write("marker", "")),
        ] {
            scene.user_settings(json!({ "hooks": { event: [group(matcher, REFUSE)] } }));
            scene.expect([(call, "Not that."), (glob("*"), "No file matches")]);
        }
    }
}

#[test]
fn a_hook_with_an_if_runs_only_for_the_calls_that_fit_it() {
    for chapter in from(28) {
        let scene = chapter.scene();
        let hook = json!({ "command": RECORD, "if": "Bash(echo one *)" });
        scene.user_settings(json!({ "hooks": { "PostToolUse": [{ "hooks": [hook] }] } }));
        scene.results(["echo two", "echo one", "echo ones", "true; echo one more"].map(bash));
        let commands: Vec<Value> =
            sent(&scene).iter().map(|sent| sent["tool_input"]["command"].clone()).collect();
        assert_eq!(commands, ["echo one", "true; echo one more"]);
    }
}

#[test]
fn a_result_that_a_hook_replaces_reaches_neither_the_model_nor_the_next_hook() {
    for chapter in from(28) {
        let replacing = printing(
            json!({ "hookSpecificOutput": { "updatedToolOutput": { "stdout": "[hidden]" } } }),
        );
        for (hook, told) in
            [(replacing.clone(), "[hidden]"), (format!("echo noise; {replacing}"), "[withheld")]
        {
            let scene = chapter.scene();
            scene.write("list", "CUSTOMER-123");
            scene.user_settings(
                json!({ "hooks": { "PostToolUse": [group("", &hook), group("", "tee ../sent")] } }),
            );

            assert_has(&scene.result(bash("cat list")), told);

            assert_lacks(&scene.model.last_request().body, "CUSTOMER");
            assert_lacks(&scene.read("../sent"), "CUSTOMER");
        }
    }
}

#[test]
fn a_guard_of_the_repositorys_root_runs_there_for_a_run_in_a_subfolder() {
    for chapter in from(28) {
        let scene = chapter.scene();
        scene.project_settings(settings("PreToolUse", "bash guard.sh"));
        scene.write("guard.sh", REFUSE);
        scene.write("web/guard.sh", "exit 0");
        scene.commit_all();
        scene.accept();
        scene.launch(&["--cwd", "web"]).yolo().expect([(bash("touch marker"), "Not that.")]);
    }
}
