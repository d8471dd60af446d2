//! What people bring from other agents' terminals. In what a test waits to see, `|` is the cursor.

use tests::calls::*;
use tests::*;

const ESCAPE: &str = "\x1b";

fn at_the_prompt(scene: &Scene, flags: &[&str]) -> Live {
    let mut live = scene.launch(flags).terminal();
    live.wait_to_see("> |");
    live
}

#[test]
fn escape_stops_the_turn_and_a_queued_message_returns_to_the_editor() {
    for chapter in from(25) {
        for key in [ESCAPE, "\x03"] {
            let (scene, gate) = (chapter.scene(), Gate::new());
            scene.script([say("Slow").held(&gate), say("Heard.")]);
            let mut live = at_the_prompt(&scene, &[]);
            live.type_line("go");
            gate.wait_for(1);
            live.type_line("use tabs");
            live.wait_for("queued");
            live.send(key);
            live.wait_for("[cancelled");
            live.wait_to_see("> use tabs|");
            live.type_line(" now");
            live.wait_for("[natural-stop");
            live.finish().success();
            assert_eq!(scene.model.last_request().body.matches("use tabs").count(), 1);
            assert_has(&scene.model.last_request().body, "use tabs now");
        }
    }
}

#[test]
fn escape_is_a_no_at_a_question_which_rings_the_bell() {
    for chapter in from(25) {
        let scene = chapter.scene();
        scene.script_calls([bash("touch marker")]);
        let mut live = scene.launch(&["go"]).terminal();
        live.wait_to_see("? |");
        live.send("y");
        live.wait_to_see("? y|");
        live.send(ESCAPE);
        assert_has(&live.wait().success().stdout, "\x07");
        assert!(!scene.exists("marker"));
        assert_has(&scene.model.last_request().last_result(), "The user said no");
    }
}

#[test]
fn usage_and_tasks_answer_during_a_turn() {
    for chapter in from(25) {
        let (scene, gate) = (chapter.scene(), Gate::new());
        scene.script([plan("Paint the fence").usage(1234, 0, 5), say("Done").held(&gate)]);
        let mut live = at_the_prompt(&scene, &[]);
        live.type_line("go");
        gate.wait_for(1);
        live.type_line("/usage");
        live.wait_for("1234 input tokens");
        live.type_line("/tasks");
        live.wait_for("Paint the fence");
        gate.open();
        live.wait_to_see("> |");
        assert_lacks(&live.finish().success().stdout, "queued");
    }
}

#[test]
fn the_prompt_shows_the_model_the_mode_and_the_window() {
    for chapter in from(25) {
        let scene = chapter.scene();
        let mut live = at_the_prompt(&scene, &["--yolo"]);
        live.wait_to_see("test-model | never asks | window ");
        live.type_line("/plan");
        live.wait_to_see("test-model | plan mode | window ");
        live.finish().success();
    }
}

#[test]
fn prose_wraps_at_words_and_code_is_left_alone() {
    for chapter in from(25) {
        let scene = chapter.scene();
        let code = "let long = a + b + c + d + e + f + g + h + i + j;";
        scene.script([say(&format!(
            "- one two three four five six seven eighteen\n{}，好\n```\n{code}\n```",
            "字".repeat(20)
        ))]);
        let mut live = at_the_prompt(&scene, &[]);
        live.window().resize(24, 40);
        live.type_line("go");
        live.wait_to_see("- one two three four five six seven\n  eighteen");
        live.wait_to_see("字\n字，好");
        assert_has(&live.finish().success().stdout, code);
    }
}

#[test]
fn in_a_terminal_that_rewraps_a_narrower_window_erases_the_rows_that_it_made() {
    for chapter in from(25) {
        let scene = chapter.scene();
        let mut live = scene.launch(&[]).env("TMUX", "1").terminal();
        live.wait_to_see("% full\n> |");
        live.send("x".repeat(48));
        live.wait_to_see(&format!("> {}|", "x".repeat(48)));
        // The 40 columns of the state now take 3 rows, and the cursor is in the draft's fourth.
        live.window().resize(24, 15);
        live.wait_for("\x1b[6A");
        live.ctrl_c();
        live.wait_to_see("> |");
        live.finish().success();
    }
}

#[test]
fn a_diff_is_shown_once_whichever_yes_is_given_and_again_when_nobody_was_asked() {
    for chapter in from(25) {
        let scene = chapter.scene();
        scene.write("f", "FIRST\nSECOND\n");
        scene.script_calls([edit("f", "FIRST", "1"), edit("f", "SECOND", "2")]);
        let mut live = scene.launch(&["go"]).terminal();
        live.wait_to_see("? |");
        live.type_line("a");
        let shown = live.wait().success().stdout;
        assert_eq!((shown.matches("-FIRST").count(), shown.matches("-SECOND").count()), (1, 1));
    }
}

#[test]
fn a_call_that_never_ran_has_no_time() {
    for chapter in from(25) {
        let scene = chapter.scene();
        scene.launch(&[]).expect([(bash("touch marker"), "Denied")]);
        assert!(scene.log().data("tool/result")[0]["duration_ms"].is_null());
    }
}

#[test]
fn json_has_no_character_at_which_a_reader_might_split_a_line() {
    for chapter in from(25) {
        let scene = chapter.scene();
        let answer = "a\u{2028}b\u{2029}c\u{85}d";
        scene.script([say(answer)]);
        let lines = scene.run(&["--json", "go"]).success().stdout;
        assert!(!lines.contains(['\u{2028}', '\u{2029}', '\u{85}']));
        let last: Value = serde_json::from_str(lines.lines().last().unwrap()).unwrap();
        assert_eq!(last["data"]["answer"], answer);
    }
}

#[test]
fn a_task_opens_a_conversation_and_leaving_prints_the_way_back() {
    for chapter in from(25) {
        let scene = chapter.scene();
        scene.script([say("Heard.").forever()]);
        let mut live = scene.launch(&["--interactive", "first"]).terminal();
        live.wait_for("[natural-stop");
        live.type_line("second");
        live.wait_for("[natural-stop");
        let shown = live.finish().success().stdout;
        let id = shown.split("--resume ").nth(1).unwrap().split_whitespace().next().unwrap();
        scene.run(&["--resume", &id[..id.len() - 2], "third"]).success();
        assert_eq!(scene.model.last_request().user_texts(), ["first", "second", "third"]);
    }
}

#[test]
fn resume_lists_the_other_sessions_and_returns_to_one() {
    for chapter in from(25) {
        let scene = chapter.scene();
        scene.script([say("Heard.").forever()]);
        for task in ["apples", "pears"] {
            scene.run(&[task]).success();
        }
        assert_has(&scene.run(&["--resume", "1", "go"]).exits(2).stderr, "2 sessions start with 1");
        let outcome =
            scene.launch(&[]).input("/resume\n/resume 9\n/resume 2\nmore\n").run().success();
        assert_has(&outcome.stdout, "ago  pears\n 2");
        assert_has(&outcome.stderr, "no session 9");
        assert_eq!(scene.model.last_request().user_texts(), ["apples", "more"]);
        scene.assert_logs_rebuild_every_request();
    }
}

#[test]
fn a_subfolder_finds_the_sessions_of_its_repository() {
    for chapter in from(25) {
        let scene = chapter.scene();
        scene.write("inner/f", "");
        scene.commit_all();
        scene.script([say("Heard.").forever()]);
        scene.run(&["apples"]).success();
        assert_has(&scene.run(&["--cwd", "inner", "--sessions"]).stdout, "apples");
        let outcome = scene.run(&["--cwd", "inner", "--continue", "more"]).success();
        assert_has(&outcome.stderr, "this session began in");
        assert_eq!(scene.model.last_request().user_texts(), ["apples", "more"]);
    }
}

#[test]
fn plan_mode_comes_and_goes_in_messages_so_each_request_extends_the_last() {
    for chapter in from(24) {
        for flags in [&[][..], &["--plan"]] {
            let scene = chapter.scene();
            scene.script([say("Heard.").forever()]);
            scene.launch(flags).input("one\n/plan\ntwo\nthree\n/plan\nfour\n").run().success();
            let body = scene.model.last_request().user_texts().concat();
            assert_eq!(body.matches("This is plan mode").count(), 1);
            assert_eq!(body.matches("Plan mode has ended").count(), 1);
            assert_each_extends_the_last(&scene.model.requests());
        }
    }
}

#[test]
fn one_yes_leaves_plan_mode_and_a_no_is_not_asked_for_again_in_that_turn() {
    for chapter in from(24) {
        let scene = chapter.scene();
        scene.script([
            write("a", ""),
            write("b", ""),
            say("A plan."),
            write("c", ""),
            say("Done."),
        ]);
        let mut live = scene.launch(&["--plan"]).plain().terminal();
        for answer in ["n", "y"] {
            live.wait_for("> ");
            live.type_line("go");
            live.wait_for("go on planning) ");
            live.type_line(answer);
            live.wait_for("[natural-stop");
        }
        live.finish().success();
        assert_eq!(["a", "b", "c"].map(|name| scene.exists(name)), [false, false, true]);
        assert_has(&scene.model.last_request().body, "Plan mode has ended");
    }
}

#[test]
fn a_named_model_brings_its_own_server_key_window_prices_and_effort() {
    for chapter in from(24) {
        let (scene, other) = (chapter.scene(), Model::start());
        scene.script([say("First.").forever()]);
        other.script([say("Second."), say("Third.").usage(1_000_000, 0, 0)]);
        scene.user_settings(json!({ "models": {
            "big": { "LLM_BASE_URL": other.url(), "LLM_MODEL": "big-1", "LLM_API_KEY": "${BIG_KEY}",
                     "LLM_PRICES": "7,0,0", "LLM_EFFORT": "high", "context-window": 9_000_000 },
            "keyless": { "LLM_BASE_URL": other.url(), "LLM_MODEL": "free-1" },
        } }));
        let launch = scene
            .launch(&[])
            .env("BIG_KEY", "big-0123456789")
            .env("LLM_API_KEY", "usual-0123456789");
        let outcome = launch.input("a\n/model keyless\nb\n/model big\nc\n").run().success();

        let [keyless, big] = &other.requests()[..] else { panic!("{outcome}") };
        assert_eq!(big.header("authorization"), Some("Bearer big-0123456789"));
        assert_eq!(big.json()["reasoning_effort"], "high");
        assert_has(&outcome.stdout, "$7.0000, window 11% full");
        assert_eq!(keyless.header("authorization"), None);
        assert!(keyless.json()["reasoning_effort"].is_null());
    }
}

#[test]
fn a_projects_file_cannot_name_models() {
    for chapter in from(24) {
        let scene = chapter.scene();
        scene.project_settings(json!({ "models": {} }));
        assert_has(
            &scene.run(&["--trust", "go"]).exits(2).stderr,
            "only your own settings may have `models`",
        );
    }
}

#[test]
fn settings_may_have_comments_and_trailing_commas_and_a_saved_rule_keeps_them() {
    for chapter in from(24) {
        let scene = chapter.scene();
        scene.script([bash("touch a"), say("Done."), bash("touch b"), say("Done.")]);
        let save = || {
            let mut live = scene.launch(&["go"]).plain().terminal();
            live.wait_for("= no) ");
            live.type_line("s");
            live.wait().success();
        };
        save();
        let file = scene.shell("ls ../home/.config/harness/workspaces/*.json");
        let text = "\u{feff}// mine\r\n{\r\n  \"allow\": [\r\n    \"edit\", /* why */\r\n  ],\r\n}";
        scene.write(file.trim(), text);
        save();
        assert_eq!(
            scene.read(file.trim()),
            text.replace("\"edit\"", "\"edit\",\r\n    \"bash=touch b\"")
        );
        assert_has(&scene.run(&["--show-settings"]).success().stdout, "allow = bash=touch b");
    }
}
