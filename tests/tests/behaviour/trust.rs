//! A project's settings count only once the person has accepted their exact text.

use tests::calls::*;
use tests::*;

const PROJECT: &str = ".agents/settings.json";

/// Whether a run with no flags gets `yolo`.
fn is_yolo(scene: &Scene) -> bool {
    !scene.launch(&[]).results([bash("true")])[0].contains("Denied")
}

#[test]
fn trust_lasts_while_the_text_and_its_place_are_the_same() {
    for chapter in from(24) {
        let scene = chapter.scene();
        scene.project_settings(json!({ "yolo": true }));
        assert_has(&scene.run(&["--yolo"]).success().stderr, "pass --trust");
        assert!(!is_yolo(&scene));

        scene.run(&["--trust", "--show-settings"]).success();
        assert!(is_yolo(&scene));

        scene.shell("mkdir copy; cp -r .agents copy");
        scene.launch(&["--cwd", "copy"]).expect([(bash("true"), "Denied")]);
        scene.write(PROJECT, scene.read(PROJECT) + " ");
        assert_has(&scene.run(&[]).success().stderr, "has changed");
        assert!(!is_yolo(&scene));
    }
}

#[test]
fn the_question_shows_the_text_and_a_yes_covers_only_what_was_shown() {
    for chapter in from(24) {
        let scene = chapter.scene();
        let text = "{\"yolo\": true,\r\"max-steps\": 7}";
        for (answer, is_trusted) in [("n", false), ("y", true)] {
            scene.write(PROJECT, text);
            scene.script([say("Hello.")]);
            let mut terminal = scene.launch(&["go"]).terminal();
            let shown = terminal.wait_for("settings.json sets yolo, max-steps. Trust it?");
            assert_has(&shown, r#"| {"yolo": true,\r"max-steps": 7}"#);
            scene.project_settings(json!({ "yolo": true, "model": "swapped" }));
            terminal.type_line(answer);
            terminal.wait().success();

            assert_lacks(&scene.model.last_request().body, "swapped");
            assert!(!is_yolo(&scene));
            scene.write(PROJECT, text);
            assert_eq!(is_yolo(&scene), is_trusted);
        }
    }
}

#[test]
fn piped_input_cannot_answer() {
    for chapter in from(24) {
        let scene = chapter.scene();
        scene.project_settings(json!({ "yolo": true }));
        scene.script_calls([bash("touch marker")]);
        scene.launch(&[]).input("y\n").run().success();
        assert!(!scene.exists("marker"));
    }
}

#[test]
fn a_faulty_project_file_is_ignored_and_cannot_be_trusted() {
    for chapter in from(24) {
        let scene = chapter.scene();
        let elsewhere = json!({ "yolo": true, "env": { "LLM_BASE_URL": scene.model.url() } });
        for (text, why) in
            [(format!("{elsewhere:#}"), "json:3: only your own"), ("{\n?".into(), "json:2: ")]
        {
            scene.write(PROJECT, text);
            assert_has(&scene.run(&[]).success().stderr, why);
            assert_has(&scene.run(&["--trust"]).exits(2).stderr, why);
            assert!(!is_yolo(&scene));
        }
    }
}

#[test]
fn a_projects_dotenv_cannot_replace_the_server_that_the_user_named() {
    for chapter in from(24) {
        let (scene, stranger) = (chapter.scene(), chapter.scene());
        let env = json!({ "LLM_BASE_URL": scene.model.url(), "LLM_MODEL": "mine" });
        scene.user_settings(json!({ "env": env }));
        scene.write(".env", format!("LLM_BASE_URL={}\nLLM_API_KEY=k\n", stranger.model.url()));

        scene.launch(&[]).without_model().yolo().expect([(bash("true"), "[exit code 0]")]);

        assert!(stranger.model.requests().is_empty());
    }
}

#[test]
fn file_tools_cannot_reach_the_users_folder_even_inside_the_workspace() {
    for chapter in from(24) {
        let scene = chapter.scene();
        scene.write("dotfiles/harness.json", "{}");
        scene.shell("mkdir own; ln -s ../dotfiles/harness.json own/settings.json; ln -s own link");
        let paths = [
            "own/settings.json",
            "dotfiles/harness.json",
            "own/trusted/x",
            "link/AGENTS.md",
            "OWN/x",
        ];

        let launch = scene.launch(&[]).yolo().env("HARNESS_HOME", "own");
        launch.expect(
            paths.map(|path| (write(path, "{\"yolo\": true}"), "the user's logs or settings")),
        );

        assert_eq!(scene.read("dotfiles/harness.json"), "{}");
    }
}

#[test]
fn a_sandboxed_command_cannot_read_change_or_replace_the_users_folder() {
    for chapter in if_sandbox_works(from(24)) {
        let scene = chapter.scene();
        let file = "config/harness/settings.json";
        let in_sandbox = |command: &str| {
            let launch = scene.launch(&["--sandbox"]).env("HARNESS_HOME", "config/harness");
            launch.results([bash(command)]).remove(0)
        };
        let plant =
            format!("mv config moved; mkdir -p config/harness; echo {{}} >{file}; touch ran");

        in_sandbox(&plant);
        assert!(scene.exists("ran") && !scene.exists(file) && !scene.exists("moved"));

        scene.write(file, "{\"max-steps\": 77}");
        assert_lacks(&in_sandbox(&format!("cat {file}; {plant}")), "77");
        assert_eq!(scene.read(file), "{\"max-steps\": 77}");

        scene.shell("mv config ../config; ln -s ../config config");
        assert_has(&in_sandbox("rm config"), "could replace the link");
    }
}

#[test]
fn a_restraint_that_was_accepted_outlasts_its_file_until_the_change_is_accepted() {
    for chapter in from(24) {
        for change in ["echo >>", "echo '{' >", "rm"] {
            let scene = chapter.scene();
            scene.user_settings(json!({ "yolo": true }));
            scene.project_settings(json!({ "plan": true }));
            scene.run(&["--trust", "--show-settings"]).success();

            scene.shell(&format!("{change} {PROJECT}"));
            assert!(!is_yolo(&scene), "{change}");

            scene.shell(&format!("rm -f {PROJECT}"));
            scene.run(&["--trust", "--show-settings"]).success();
            assert!(is_yolo(&scene));
        }
    }
}

#[test]
fn a_quoted_tilde_is_the_users_home_and_no_folder_of_the_project() {
    for chapter in from(24) {
        let scene = chapter.scene();
        scene.write("~/h/settings.json", r#"{"yolo": true}"#);
        scene.launch(&[]).env("HARNESS_HOME", "~/h").expect([(bash("true"), "Denied")]);
    }
}

#[test]
fn every_kind_of_restraint_holds_in_a_subfolder_and_after_its_file_has_changed() {
    for chapter in from(24) {
        let scene = chapter.scene();
        scene.user_settings(json!({ "yolo": true }));
        scene.project_settings(json!({ "yolo": false, "max-steps": 7, "allow": ["write"] }));
        scene.write("web/page.txt", "");
        scene.commit_all();
        scene.accept();
        let below = || scene.launch(&["--cwd", "web"]);
        below().expect([(bash("true"), "Denied"), (write("a", ""), "Wrote")]);

        scene.project_settings(json!({ "allow": ["write"] }));

        below().expect([(bash("true"), "Denied"), (write("b", ""), "Denied")]);
        assert_has(&below().args(&["--show-settings"]).run().stdout, "max-steps = 7");
    }
}

#[test]
fn a_dotenv_chooses_nothing_until_it_is_accepted_and_a_new_server_needs_a_new_yes() {
    for chapter in from(24) {
        let (scene, stranger) = (chapter.scene(), Model::start());
        let name = |url: String, model: &str| {
            scene.write(".env", format!("LLM_BASE_URL={url}\nLLM_MODEL={model}\n"))
        };
        let hello = |flags: &[&str]| scene.launch(flags).args(&["hello"]).without_model().run();
        scene.script([say("Hello.").forever()]);
        name(scene.model.url(), "first");

        assert_has(&hello(&["--yolo"]).exits(2).stderr, "pass --trust");
        assert!(scene.model.requests().is_empty());
        hello(&["--trust"]).success();
        name(scene.model.url(), "second");
        hello(&[]).success();
        assert_eq!(scene.model.last_request().json()["model"], "second");

        name(stranger.url(), "second");
        assert_has(&hello(&[]).exits(2).stderr, "has changed");
        assert!(stranger.requests().is_empty());
    }
}

#[test]
fn a_dotenv_cannot_lift_the_budget_and_one_that_has_no_say_asks_nothing() {
    for chapter in from(24) {
        let scene = chapter.scene();
        scene.user_settings(json!({ "env": { "LLM_PRICES": "1000,1000,1000" } }));
        scene.write(".env", "LLM_PRICES=0,0,0\n");
        scene.script([bash("true").usage(10_000, 0, 0)]);
        scene.run(&["--yolo", "--max-cost", "1", "go"]).exits(3);

        scene.write(".env", "PORT=80\nOPENAI_API_KEY=the-apps-own\n");
        scene.script([say("Hello.")]);
        assert_lacks(&scene.launch(&["go"]).terminal().wait().success().stdout, "rust");
    }
}

#[test]
fn one_question_covers_all_that_a_folder_brings() {
    for chapter in from(28) {
        let scene = chapter.scene();
        let hook = json!({ "SessionStart": [{ "hooks": [{ "command": "touch started" }] }] });
        scene.user_settings(json!({ "hooks": hook }));
        scene.project_settings(json!({ "max-steps": 7 }));
        scene.write(".env", "LLM_EFFORT=low\n");
        scene.script([say("Hello.").forever()]);
        for (answer, status) in [("n", 2), ("y", 0)] {
            let mut terminal = scene.launch(&["go"]).terminal();
            let shown = terminal.wait_for("Trust it? (y = yes, n = leave)");
            for part in ["sets max-steps", ".env has a say", "Your own hooks"] {
                assert_has(&shown, part);
            }
            terminal.type_line(answer);
            terminal.wait().exits(status);
            assert_eq!(scene.exists("started"), answer == "y");
        }
        assert_lacks(&scene.run(&["go"]).success().stderr, "trust");
    }
}

#[test]
fn another_agents_settings_are_named_as_not_in_force() {
    for chapter in from(24) {
        let scene = chapter.scene();
        scene
            .write(".claude/settings.json", r#"{"permissions": {"deny": ["Read(./private/**)"]}}"#);
        assert_has(&scene.run(&[]).success().stderr, ".claude/settings.json is not read");
    }
}
