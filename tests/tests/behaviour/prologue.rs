//! s00, the agent in one file.

use std::fs;

use tests::*;

#[test]
fn it_runs_what_is_allowed_and_sends_back_all_that_was_printed() {
    for chapter in only(0) {
        let scene = chapter.scene();
        let both = bash("echo out; echo err >&2; exit 3").and(bash("echo key=$LLM_API_KEY; cat"));
        scene.script([both, say("All done.")]);

        let launch = scene.launch(&["Do", "it."]).env("LLM_API_KEY", "secret").input("y\nYES\n");
        let outcome = launch.run().success();

        let request = scene.model.last_request();
        assert_eq!(request.user_texts(), ["Do it."]);
        assert_eq!(request.results(), ["out\nerr\n[exit status: 3]", "key=\n[exit status: 0]"]);
        assert_eq!(request.header("authorization"), Some("Bearer secret"));
        assert_has(&outcome.stdout, "All done.");
    }
}

#[test]
fn anything_but_a_yes_is_a_no() {
    for chapter in only(0) {
        for answer in [&b""[..], b"\n", b"n\n", b"yes, but not that\n", b"yy\n", b"\xff\n"] {
            let scene = chapter.scene();
            scene.script([bash("touch marker # \x1b[2K"), say("Very well.")]);

            let outcome = scene.launch(&["Go."]).input(answer).run().success();

            assert!(!scene.exists("marker"));
            assert_has(&scene.model.last_request().last_result(), "did not allow");
            assert_has(&outcome.stdout, r#"Run "touch marker # \u{1b}[2K"?"#);
        }
    }
}

#[test]
fn a_bad_call_is_a_result_and_nothing_is_asked() {
    for chapter in only(0) {
        let scene = chapter.scene();
        let unknown = call("python", json!({ "command": "touch marker" }));
        scene.script([unknown.and(call("bash", json!({ "command": 7 }))), say("Sorry.")]);

        let outcome = scene.launch(&["Go."]).input("y\ny\n").run().success();

        let results = scene.model.last_request().results();
        assert_has(&results[0], "the only tool is bash");
        assert_has(&results[1], "the string `command`");
        assert_lacks(&outcome.stdout, "Run ");
    }
}

#[test]
fn a_missing_task_or_setting_and_a_servers_error_are_each_explained() {
    for chapter in only(0) {
        let scene = chapter.scene();
        scene.script([http_error(401, "the key is wrong")]);
        for (launch, message) in [
            (scene.launch(&[]), "give a task"),
            (scene.launch(&["--help"]), "give a task"),
            (scene.launch(&["Go."]).without_model(), "LLM_BASE_URL is not set"),
            (scene.launch(&["Go."]).env("LLM_MODEL", ""), "LLM_MODEL is not set"),
            (scene.launch(&["Go."]).env("LLM_BASE_URL", "not a url"), "cannot reach not a url"),
            (scene.launch(&["Go."]), "the key is wrong"),
        ] {
            assert_has(&launch.run().exits(1).stderr, message);
        }
    }
}

#[test]
fn https_is_set_up_so_a_server_that_hangs_up_is_an_error_and_no_panic() {
    for chapter in only(0) {
        let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
        let url = format!("https://{}/v1", listener.local_addr().unwrap());
        std::thread::spawn(move || listener.accept().map(drop));
        let outcome = chapter.scene().launch(&["Go."]).env("LLM_BASE_URL", &url).run();
        assert_has(&outcome.exits(1).stderr, &format!("cannot reach {url}"));
    }
}

#[test]
fn it_is_at_most_120_lines() {
    let source = fs::read_to_string(root().join("s00_one_file/src/main.rs")).unwrap();
    assert!(source.lines().count() <= 120);
}
