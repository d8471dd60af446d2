//! Settings: their layers, their mistakes, saved rules, and the user's other files.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use tests::calls::*;
use tests::*;

const USER: &str = Scene::USER_SETTINGS;

fn model_names(scene: &Scene) -> Vec<Value> {
    scene.model.requests().iter().map(|request| request.json()["model"].clone()).collect()
}

#[test]
fn a_flag_beats_the_project_which_beats_the_user_and_lists_add_up() {
    for chapter in from(24) {
        let scene = chapter.scene();
        scene.user_settings(json!({ "model": "users", "allow": ["bash:echo a"] }));
        scene.project_settings(json!({ "model": "projects", "allow": ["bash:echo b"] }));
        scene.launch(&[]).expect([(bash("echo a"), "a\n"), (bash("echo b"), "Denied")]);
        scene.launch(&["--trust"]).expect([(bash("echo a; echo b"), "a\nb\n")]);
        let flags = ["--model", "flags", "--allow", "bash:echo c"];
        scene.launch(&flags).expect([(bash("echo a; echo b; echo c"), "a\nb\nc\n")]);

        assert_eq!(
            model_names(&scene),
            ["users", "users", "projects", "projects", "flags", "flags"]
        );
    }
}

#[test]
fn a_stronger_layer_turns_a_switch_off_or_picks_its_rival() {
    for chapter in from(24) {
        for (user, project, flags, result) in [
            (json!({ "yolo": true }), json!({}), &[][..], "[exit code 0]"),
            (json!({ "yolo": true }), json!({ "yolo": false }), &[], "needs approval"),
            (json!({ "yolo": true }), json!({}), &["--plan"], "plan mode"),
            (json!({ "yolo": true }), json!({ "plan": true }), &[], "plan mode"),
            (json!({ "plan": true }), json!({}), &["--yolo"], "[exit code 0]"),
        ] {
            let scene = chapter.scene();
            scene.user_settings(user);
            scene.project_settings(project);
            scene.launch(flags).args(&["--trust"]).expect([(bash("true"), result)]);
        }
    }
}

#[test]
fn the_users_folder_is_harness_home_or_else_in_the_xdg_folder() {
    for chapter in from(24) {
        let scene = chapter.scene();
        scene.user_settings(json!({ "max-steps": 1 }));
        scene.write("../xdg/harness/settings.json", r#"{"max-steps": 2}"#);
        scene.write("../own/settings.json", "\u{feff}{\r\n\"max-steps\": 3\r\n}\r\n");
        let show = || scene.launch(&["--show-settings"]);
        let xdg = || show().env("XDG_CONFIG_HOME", scene.path("../xdg"));

        assert_has(&show().run().success().stdout, "max-steps = 1");
        assert_has(&xdg().run().success().stdout, "max-steps = 2");
        assert_has(&xdg().env("HARNESS_HOME", "../own").run().success().stdout, "max-steps = 3");
    }
}

#[test]
fn a_mistake_names_its_file_and_line() {
    for chapter in first_and_last(24) {
        let scene = chapter.scene();
        for (third_line, why) in [
            (r#""sandbx": true"#, "`sandbx` is not a setting"),
            (r#""resume": "x""#, "`resume` is not a setting"),
            (r#""trust": true"#, "`trust` is not a setting"),
            (r#""yolo": tru,"#, "not JSON"),
            (r#""yolo": "no""#, "true or false"),
            (r#""max-steps": 0"#, "above 0"),
            (r#""max-cost": -0.5"#, "above 0"),
            (r#""allow": "edit""#, "a list of strings"),
            (r#""allow": ["bash:a; b"]"#, "a prefix is"),
            (r#""profile": "tiny""#, "full, minimal or readonly"),
            (r#""quiet": false"#, "given twice"),
            (r#""yolo": true, "plan": true"#, "not both"),
        ] {
            scene.write(USER, format!("\u{feff}{{\r\n\"quiet\": true,\r\n{third_line}\r\n}}"));
            let stderr = scene.run(&["go"]).exits(2).stderr;
            assert_has(&stderr, "harness/settings.json:3: ");
            assert_has(&stderr, why);
        }
        scene.write(USER, " ".repeat(300_000));
        assert_has(&scene.run(&["go"]).exits(2).stderr, "over 256 KiB");
        scene.run(&["--help"]).success();
    }
}

#[test]
fn the_users_key_reaches_the_server_and_is_shown_to_nobody() {
    for chapter in from(24) {
        let (scene, key) = (chapter.scene(), "made-up-key-0123456789");
        let env =
            json!({ "LLM_BASE_URL": scene.model.url(), "LLM_MODEL": "mine", "LLM_API_KEY": key });
        scene.user_settings(json!({ "env": env, "max-steps": 80 }));

        let launch = scene.launch(&[]).without_model().yolo();
        launch.expect([(bash(&format!("env; cat {USER}")), "[redacted LLM_API_KEY]")]);
        let shown = scene.run(&["--show-settings", "--max-steps", "9"]).success().stdout;

        let request = scene.model.last_request();
        assert_has(request.header("authorization").unwrap(), key);
        assert_lacks(&request.body, key);
        assert_lacks(&request.body, "LLM_MODEL=");
        assert_lacks(&shown, key);
        let row = |start: &str| shown.lines().find(|line| line.starts_with(start)).unwrap();
        assert_has(row("env.LLM_MODEL = mine"), "settings.json:2");
        assert_has(row("max-steps = 80"), "(overridden)");
        assert!(row("max-steps = 9").ends_with("--max-steps"));
    }
}

#[test]
fn a_rule_for_a_tool_that_this_run_lacks_does_not_stop_it() {
    for chapter in from(24) {
        let scene = chapter.scene();
        scene.user_settings(json!({ "allow": ["edit", "edti"] }));
        scene.run(&["--profile", "readonly"]).success();
        assert_has(&scene.run(&[]).success().stderr, "`edti` is not a tool");
    }
}

/// The model makes this call, and the person gives these answers.
fn answer(scene: &Scene, call: Reply, answers: &[&str]) -> Outcome {
    scene.script_calls([call]);
    let mut terminal = scene.launch(&["go"]).plain().terminal();
    for answer in answers {
        terminal.wait_for("= save for this workspace");
        terminal.type_line(answer);
    }
    terminal.wait().success()
}

/// Saves some rule, and gives the file that it went to.
fn rule_file(scene: &Scene) -> String {
    answer(scene, bash("true"), &["s"]);
    scene.shell("ls ~/.config/harness/workspaces/*").trim().into()
}

#[test]
fn a_saved_rule_is_the_exact_line_or_tool_in_this_workspace_only() {
    for chapter in from(24) {
        let scene = chapter.scene();
        let line = "echo \"$(echo hello)\" | sh -c cat";
        answer(&scene, bash(line), &["s"]);
        answer(&scene, write("note", ""), &["s"]);

        scene.launch(&[]).expect([
            (bash(line), "hello"),
            (bash(&format!("{line}; touch marker")), "Denied"),
            (bash("echo hello"), "Denied"),
            (write("other", ""), "Wrote"),
        ]);
        scene.shell("mkdir ../elsewhere");
        scene
            .launch(&["--cwd", "../elsewhere"])
            .expect([(bash(line), "Denied"), (write("a", ""), "Denied")]);
        assert_has(&scene.run(&["--show-settings"]).stdout, "allow = write");
        let folder = fs::metadata(scene.path(USER).parent().unwrap()).unwrap();
        assert_eq!(folder.permissions().mode() & 0o777, 0o700);
    }
}

#[test]
fn a_prefix_is_saved_only_if_it_is_typed_and_starts_the_command() {
    for chapter in from(24) {
        let scene = chapter.scene();
        let calls = bash("echo hello there").and(bash("echo hello again"));

        answer(&scene, calls, &["save it elsewhere", "s touch", "s echo hello"]);

        assert_has(&scene.model.last_request().last_result(), "hello again");
        scene
            .launch(&[])
            .expect([(bash("echo hello you"), "hello you"), (bash("touch marker"), "Denied")]);
    }
}

#[test]
fn saving_a_rule_keeps_every_other_byte_and_a_link() {
    for chapter in first_and_last(24) {
        let scene = chapter.scene();
        scene.shell(&format!("ln -sf $PWD/../mine.json {}", rule_file(&scene)));
        for (before, after) in [
            (r#"{"allow":[]}"#, r#"{"allow":[RULE]}"#),
            (
                r#"{ "allow": ["edit"], "max-steps": 8 }"#,
                r#"{ "allow": ["edit", RULE], "max-steps": 8 }"#,
            ),
            ("{\"allow\": [\n\t\"edit\"\n]}", "{\"allow\": [\n\t\"edit\",\n\tRULE\n]}"),
            (
                "\u{feff}{\r\n  \"max-steps\": 8\r\n}",
                "\u{feff}{\r\n  \"max-steps\": 8,\r\n  \"allow\": [RULE]\r\n}",
            ),
        ] {
            scene.write("../mine.json", before);
            answer(&scene, bash("echo hello"), &["s"]);
            assert_eq!(scene.read("../mine.json"), after.replace("RULE", "\"bash=echo hello\""));
        }
    }
}

#[test]
fn a_rule_is_not_saved_over_a_half_finished_edit() {
    for chapter in first_and_last(24) {
        let scene = chapter.scene();
        let file = rule_file(&scene);
        scene.script_calls([bash("echo hello")]);
        let mut terminal = scene.launch(&["go"]).plain().terminal();
        terminal.wait_for("= save");
        scene.write(&file, "{\"max-steps\":");

        terminal.type_line("s");

        assert_has(&terminal.wait().success().stdout, "for this run only");
        assert_eq!(scene.read(&file), "{\"max-steps\":");
    }
}

#[test]
fn prices_are_for_the_first_model_only_and_a_resume_names_the_model_that_it_leaves() {
    for chapter in from(24) {
        let scene = chapter.scene();
        scene.script([say("Hello.").usage(1_000, 0, 0).forever()]);
        let priced = |flags: &[&str], input: &str| {
            scene.launch(flags).env("LLM_PRICES", "1,1,1").input(input).run().success()
        };

        let outcome =
            priced(&[], "/model other\none\n/model test-model\ntwo\n/model other\nthree\n");
        assert_has(&outcome.stderr, "other has no prices");
        assert_eq!(scene.log().data("request/cost").len(), 1);

        let outcome = priced(&["--continue", "--max-cost", "9"], "/model other\nfour\n");
        assert_has(&outcome.stderr, "this session last used other");
        assert_has(&outcome.stderr, "--max-cost has no prices for other");
        assert_eq!(model_names(&scene), ["other", "test-model", "other", "test-model"]);
    }
}

#[test]
fn the_users_instructions_come_first_and_a_projects_skill_wins() {
    for chapter in from(24) {
        let scene = chapter.scene();
        scene.write("../home/.config/harness/AGENTS.md", "Call me Captain.");
        scene.write("AGENTS.md", "Use tabs.");
        for name in ["mine", "both"] {
            let text = "---\ndescription: Of the user.\n---\nSee notes.txt.";
            scene.write(&format!("../home/.agents/skills/{name}/SKILL.md"), text);
        }
        let notes = "../home/.agents/skills/mine/notes.txt";
        scene.write(notes, "my notes");
        scene.write_skill("both", "Of the project.");

        scene.expect([
            (skill("mine"), "Loaded"),
            (read(notes), "my notes"),
            (write(notes, ""), "off limits"),
        ]);

        let system = scene.model.last_request().system;
        assert!(system.find("Call me Captain.").unwrap() < system.find("Use tabs.").unwrap());
        assert_has(&system, "both: About both.");
    }
}

#[test]
fn a_read_dir_can_be_read_but_not_changed_and_its_secrets_stay_closed() {
    for chapter in from(24) {
        let scene = chapter.scene();
        for file in ["home/lib/a.txt", "home/lib/.env", "home/.ssh/id", "other/b.txt"] {
            scene.write(&format!("../{file}"), "needle");
        }
        scene.user_settings(json!({ "read-dir": ["~"] }));
        scene.shell("ln -s ../../other/b.txt ../home/lib/link");

        scene.expect([
            (read("../home/lib/a.txt"), "needle"),
            (glob("../home/lib/*.txt"), "lib/a.txt"),
            (write("../home/lib/a.txt", ""), "off limits"),
            (read("../home/lib/.env"), "off limits"),
            (read("../home/lib/link"), "off limits"),
            (read("../home/.ssh/id"), "off limits"),
            (read(USER), "off limits"),
            (grep("needle", "../home"), "a.txt"),
        ]);
        assert_eq!(scene.model.last_request().last_result().lines().count(), 1);
        assert_has(&scene.model.last_request().system, "/home\"");
        scene.launch(&["--read-dir", "../other"]).expect([(read("../other/b.txt"), "needle")]);
        assert_has(&scene.run(&["--read-dir", "missing"]).exits(2).stderr, "not a folder");
    }
}

#[test]
fn the_model_and_plan_mode_change_in_mid_session_and_the_log_follows() {
    for chapter in from(24) {
        let scene = chapter.scene();
        scene.script_calls([bash("touch planned")]);
        scene.script_calls([bash("touch done")]);

        let input = "/plan\nfirst\n/plan\n/model other\n/model\nsecond\n";
        let outcome = scene.launch(&[]).yolo().input(input).run().success();

        assert_has(&outcome.stdout, "model: other");
        assert_eq!(model_names(&scene), ["test-model", "test-model", "other", "other"]);
        assert!(!scene.exists("planned") && scene.exists("done"));
        assert_has(&scene.model.requests()[0].body, "This is plan mode");
        assert_has(&scene.model.last_request().body, "Plan mode has ended");
        scene.assert_logs_rebuild_every_request();
    }
}
