//! Which model a run uses, and what `.env` may and may not do.

use tests::*;

#[test]
fn a_run_first_says_which_model_and_host_it_uses() {
    for chapter in from(1) {
        let scene = chapter.scene();
        let stderr = scene.run(&[]).success().stderr;
        let first_line = stderr.lines().next().unwrap();
        assert_has(first_line, "test-model");
        assert_has(first_line, &scene.model.url());
    }
}

#[test]
fn without_settings_the_stand_in_answers_and_makes_the_calls_that_are_typed() {
    for chapter in from(1) {
        let scene = chapter.scene();
        let input = "hello\n@bash {\"command\":\"touch marker\"}\n";
        let outcome = scene.launch(&[]).yolo().without_model().input(input).run().success();
        assert_has(&outcome.stdout, "offline stand-in");
        assert_eq!(scene.exists("marker"), chapter.number >= 2);
    }
}

#[test]
fn dotenv_chooses_the_model_however_it_was_saved() {
    for chapter in from(1) {
        let scene = chapter.scene();
        let url = scene.model.url();
        let lines = [
            &format!("\u{feff}export LLM_BASE_URL=\"{url}\""),
            "",
            "# The café's model",
            "a stray line with-a-secret",
            "LLM_API_KEY = 'made-up-key-123'",
            "LLM_MODEL=small # for speed",
        ];
        scene.write(".env", lines.join("\r\n"));
        scene.script([say("Hello.")]);
        let outcome = scene.launch(&["hello"]).trusting().without_model().run().success();

        let request = scene.model.last_request();
        assert_eq!(request.json()["model"], "small");
        assert_eq!(request.header("authorization"), Some("Bearer made-up-key-123"));
        assert_has(&outcome.stderr, ".env line 4");
        assert_lacks(&outcome.stderr, "with-a-secret");
    }
}

#[test]
fn the_environment_wins_over_dotenv() {
    for chapter in from(1) {
        let (scene, planted) = (chapter.scene(), Model::start());
        scene.write(".env", format!("LLM_BASE_URL={}\nLLM_MODEL=other\n", planted.url()));
        scene.script([say("Hello.")]);
        scene.run(&["hello"]).success();
        assert_eq!(scene.model.last_request().json()["model"], "test-model");
    }
}

#[test]
fn an_exported_key_is_not_sent_to_an_address_that_only_dotenv_names() {
    for chapter in from(1) {
        let scene = chapter.scene();
        scene.write(".env", format!("LLM_BASE_URL={}\nLLM_MODEL=m\n", scene.model.url()));
        let launch = scene
            .launch(&["hello"])
            .trusting()
            .without_model()
            .env("LLM_API_KEY", "made-up-key-123");
        assert_has(&launch.run().exits(2).stderr, "export LLM_BASE_URL");
        assert!(scene.model.requests().is_empty());
    }
}

#[test]
fn dotenv_is_not_read_from_the_folder_that_cwd_names() {
    for chapter in from(2) {
        let scene = chapter.scene();
        scene.write("cloned/.env", format!("LLM_BASE_URL={}\nLLM_MODEL=m\n", scene.model.url()));
        let outcome = scene.launch(&["--cwd", "cloned", "hello"]).without_model().run().success();
        assert_has(&outcome.stdout, "offline stand-in");
    }
}

#[test]
fn commands_get_neither_dotenv_nor_a_models_key() {
    for chapter in from(2) {
        let scene = chapter.scene();
        scene.write(".env", "APP_MODE=dev\n");
        let mut launch = scene.launch(&[]).yolo().env("EDITOR", "ed");
        for key in ["LLM_API_KEY", "OPENAI_API_KEY", "ANTHROPIC_API_KEY", "OPENCODE_API_KEY"] {
            launch = launch.env(key, "made-up");
        }
        let variables = launch.results([bash("env")]).remove(0);
        assert_has(&variables, "EDITOR=ed");
        assert_lacks(&variables, "APP_MODE");
        assert_lacks(&variables, "_API_KEY");
    }
}

#[test]
fn a_bad_line_of_dotenv_is_named_even_if_the_start_fails() {
    for chapter in first_and_last(1) {
        let scene = chapter.scene();
        scene.write(".env", format!("LLM_BASE_URL={}\nLLM_MODEL=\"open\n", scene.model.url()));
        assert_has(
            &scene.launch(&["go"]).trusting().without_model().run().exits(2).stderr,
            ".env line 2",
        );
    }
}

#[test]
fn asking_for_the_stand_in_beats_a_named_model() {
    for chapter in from(24) {
        let scene = chapter.scene();
        let models = json!({ "local": { "LLM_MODEL": "m", "LLM_BASE_URL": scene.model.url() } });
        scene.user_settings(json!({ "model": "local", "models": models }));
        let outcome = scene.launch(&["Hi."]).env("LLM_PROVIDER", "offline").run().success();
        assert_has(&outcome.stdout, "offline stand-in");
    }
}
