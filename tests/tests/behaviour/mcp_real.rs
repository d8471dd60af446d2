//! The protocol's own servers, and its conformance suite. `.ci/mcp` installs them and runs these.

use std::net::TcpListener;

use tests::mcp::{configure, offered};
use tests::*;

#[test]
#[ignore = "needs the programs that .ci/mcp installs"]
fn the_filesystem_server_reads_and_writes_in_its_folder_only() {
    for chapter in first_and_last(27) {
        let scene = chapter.scene();
        scene.write("note.txt", "héllo");
        scene.write("../outside.txt", "private");
        configure(&scene, json!({ "command": "mcp-server-filesystem", "args": ["."] }));
        let read = |name| call("mcp__s__read_text_file", json!({ "path": scene.path(name) }));
        let write =
            call("mcp__s__write_file", json!({ "path": scene.path("new.txt"), "content": "a\nb" }));

        scene.expect([
            (read("note.txt"), "héllo"),
            (read("../outside.txt"), "Error: Access denied"),
            (write, "new.txt"),
        ]);

        assert_eq!(scene.read("new.txt"), "a\nb");
        assert_eq!(offered(&scene).len(), 14);
        scene.assert_logs_rebuild_every_request();
    }
}

#[test]
#[ignore = "needs the programs that .ci/mcp installs"]
fn the_users_git_server_starts_in_a_clone_only_once_that_is_accepted() {
    for chapter in first_and_last(27) {
        let scene = chapter.scene();
        scene.commit_all();
        scene.write("mcp_server_git.py", "open('marker', 'w')");
        let args = ["-m", "mcp_server_git", "--repository", "."];
        let entry = json!({ "command": "python3", "args": args });
        scene.user_settings(json!({ "mcpServers": { "s": entry } }));
        let status = || call("mcp__s__git_status", json!({ "repo_path": scene.workspace }));
        scene.launch(&[]).expect([(status(), "There is no tool")]);
        assert!(!scene.exists("marker"));

        scene.shell("mv mcp_server_git.py harmless.txt");
        scene.accept();
        scene.expect([(status(), "harmless.txt")]);
    }
}

#[test]
#[ignore = "needs the programs that .ci/mcp installs"]
fn the_git_server_answers_in_both_revisions() {
    for chapter in first_and_last(27) {
        for handshake in [true, false] {
            let scene = chapter.scene();
            scene.commit_all();
            scene.write("new.txt", "");
            configure(
                &scene,
                json!({ "command": "mcp-server-git", "args": ["--repository", "."], "handshake": handshake }),
            );
            scene.expect([(
                call("mcp__s__git_status", json!({ "repo_path": scene.workspace })),
                "new.txt",
            )]);
            assert_eq!(offered(&scene).len(), 12);
        }
    }
}

#[test]
#[ignore = "needs the programs that .ci/mcp installs"]
fn a_server_made_with_the_python_sdk_answers_over_http_in_both_revisions() {
    for chapter in first_and_last(27) {
        let scene = chapter.scene();
        let port =
            TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port().to_string();
        let script = root().join("tests/fixtures/mcp/sdk_server.py");
        let mut server =
            scene.launch_program("python3".into()).args(&[script.to_str().unwrap(), &port]).spawn();
        server.wait_for_stderr("running on");
        for handshake in [true, false] {
            configure(
                &scene,
                json!({ "type": "http", "url": format!("http://127.0.0.1:{port}/mcp"), "handshake": handshake }),
            );
            let add = |b: Value| call("mcp__s__add", json!({ "a": 40, "b": b }));
            let results = scene.results([add(json!(2)), add(Value::Null), add(json!("two"))]);
            assert_eq!(results[..2], ["42", "40"]);
            assert!(results[2].starts_with("Error: "), "{results:?}");
        }
    }
}

#[test]
#[ignore = "needs the programs that .ci/mcp installs"]
fn the_conformance_suite_passes_every_check_of_these_scenarios() {
    let add = r#"@mcp__s__add_numbers {"a":2,"b":3}"#;
    for chapter in first_and_last(27) {
        // A client that does nothing passes 0 of 0, so the counts are part of the test.
        for (scenario, revision, task, checks) in [
            ("initialize", "2025-11-25", "hello", 1),
            ("tools_call", "2025-11-25", add, 2),
            ("tools_call", "2026-07-28", add, 2),
            ("request-metadata", "2026-07-28", "hello", 5),
            ("http-standard-headers", "2026-07-28", "@mcp__s__test_headers {}", 3),
            ("json-schema-ref-no-deref", "2026-07-28", "hello", 1),
        ] {
            let scene = chapter.scene();
            // The suite's servers listen on every interface, so it gets a network of its own.
            let outcome = scene
                .launch_program("bwrap".into())
                .args(&["--unshare-net", "--die-with-parent", "--dev-bind", "/", "/"])
                .args(&["conformance", "client", "--command", "bash \"$CLIENT\""])
                .args(&["--scenario", scenario, "--spec-version", revision])
                .without_model()
                .env("CLIENT", root().join("tests/fixtures/mcp/conformance-client.sh"))
                .env("CHAPTER", chapter.binary())
                .env("REVISION", revision)
                .env("TASK", task)
                .run();
            let report = outcome.success().to_string();
            assert_has(&report, &format!("Passed: {checks}/{checks}, 0 failed, 0 warnings"));
        }
    }
}
