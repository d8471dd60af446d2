//! A real model makes a real call. Opt in, and name the server:
//!
//! ```sh
//! LLM_BASE_URL=http://127.0.0.1:8080 LLM_MODEL=local CHAPTERS=s06 \
//!     cargo test -p tests --test llm real_server -- --ignored --nocapture
//! ```
//!
//! It tries all three protocols, or only the one that `LLM_PROVIDER` names.

use std::env;

use tests::{Outcome, Scene, assert_has, only};

fn run(scene: &Scene, provider: &str, args: &[&str]) -> Outcome {
    let mut launch = scene.launch(args).without_model();
    for (name, value) in env::vars_os() {
        match name.to_str() {
            Some(name) if name.starts_with("LLM_") || name == "SSL_CERT_FILE" => {
                launch = launch.env(name, value);
            }
            _ => {}
        }
    }
    let outcome = launch.env("LLM_PROVIDER", provider).run();
    println!("--- {provider}: {args:?}\n{}{}", outcome.stderr, outcome.stdout);
    outcome.success()
}

#[test]
#[ignore = "needs a model, named by LLM_BASE_URL or LLM_API_KEY, and LLM_MODEL"]
fn a_real_model_runs_a_command_and_its_session_continues_and_replays() {
    let chapter = only(6).next().expect("CHAPTERS includes s06");
    let providers = env::var("LLM_PROVIDER").unwrap_or("openai anthropic responses".into());
    for provider in providers.split(' ') {
        let scene = chapter.scene();
        // The model may ask for anything. Only `echo` is allowed, and nobody is there to approve more.
        run(&scene, provider, &["--allow", "bash:echo", "Use bash to run: echo hello"]);
        let first = scene.log();
        assert_has(&first.data("tool/call")[0].to_string(), "echo hello");
        let result = first.data("tool/result")[0];
        assert_eq!(result["is_error"], false, "{result}");
        assert!(result["text"].as_str().unwrap().lines().any(|line| line == "hello"), "{result}");

        let again = ["--continue", "--allow", "bash:echo", "Use bash to run: echo again"];
        run(&scene, provider, &again);
        let log = scene.log();
        assert!(log.events.starts_with(&first.events));
        let reasons: Vec<_> =
            log.data("turn/end").iter().map(|end| end["reason"].clone()).collect();
        assert_eq!(reasons, ["natural-stop"; 2]);

        let (path, last) =
            (log.path.to_str().unwrap(), log.data("request/start").len().to_string());
        let replay = run(&scene, provider, &["--replay", path]).stdout;
        let request = run(&scene, provider, &["--replay", path, "--request", &last]).stdout;
        for task in ["run: echo hello", "run: echo again"] {
            assert_has(&replay, task);
            assert_has(&request, task);
        }
    }
}
