//! What a chapter does with the things that real servers need: effort, headers and refusals.

use std::fs;

use tests::calls::*;
use tests::*;

#[test]
fn effort_is_sent_on_every_protocol_and_logged_so_that_replay_is_exact() {
    for chapter in from(1) {
        for (protocol, place) in [
            (Protocol::Chat, "/reasoning_effort"),
            (Protocol::Messages, "/output_config/effort"),
            (Protocol::Responses, "/reasoning/effort"),
        ] {
            let scene = chapter.scene();
            scene.script([say("Hello.")]);
            scene.launch(&["hi"]).protocol(protocol).env("LLM_EFFORT", "high").run().success();
            assert_eq!(scene.model.last_request().json().pointer(place), Some(&json!("high")));
            if chapter.number >= 5 {
                assert_eq!(scene.log().data("request/header")[0]["effort"], "high");
                scene.assert_logs_rebuild_every_request();
            }
        }
    }
}

#[test]
fn a_model_that_may_not_reason_is_not_asked_for_encrypted_reasoning() {
    for chapter in from(1) {
        let scene = chapter.scene();
        scene.script([say("Hello.")]);
        scene.launch(&["hi"]).protocol(Protocol::Responses).run().success();
        assert_eq!(scene.model.last_request().json().get("include"), None);
    }
}

#[test]
fn a_header_is_sent_but_not_inherited_shown_or_logged() {
    for chapter in from(2) {
        let scene = chapter.scene();
        scene.script_calls([bash("echo \"[$LLM_HEADERS]\"")]);
        let launch = scene.launch(&["--debug", "go"]).yolo();
        let outcome =
            launch.env("LLM_HEADERS", "X-Gate: Bearer made-up-gate-token").run().success();

        let request = scene.model.last_request();
        assert_eq!(request.header("x-gate"), Some("Bearer made-up-gate-token"));
        assert_has(&request.last_result(), "[]");
        assert_lacks(&(outcome.stdout + &outcome.stderr), "made-up-gate-token");
        for log in scene.log_paths() {
            assert_lacks(&fs::read_to_string(log).unwrap(), "made-up-gate-token");
        }
    }
}

#[test]
fn a_headers_token_is_redacted_from_a_result() {
    for chapter in from(4) {
        let scene = chapter.scene();
        scene.write("notes", "the token is made-up-gate-token\n");
        let launch =
            scene.launch(&[]).env("LLM_HEADERS", "A: b\nX-Gate: Bearer made-up-gate-token");
        launch.expect([(read("notes"), "the token is [redacted LLM_HEADERS]")]);
    }
}

#[test]
fn debug_shows_the_reply() {
    for chapter in from(1) {
        let scene = chapter.scene();
        scene.script([say("Hello.")]);
        assert_has(&scene.run(&["--debug", "hi"]).success().stderr, r#"reply: {"text":"Hello.""#);
    }
}

#[test]
fn a_refused_message_is_not_sent_again() {
    for chapter in from(1) {
        let scene = chapter.scene();
        scene.script([say("Hello."), refusal(), say("Gladly.")]);
        let outcome = scene.launch(&[]).input("hi\nfirst wording\nsecond wording\n").run();

        assert_has(&outcome.stderr, "usage policy");
        assert_eq!(scene.model.last_request().user_paragraphs(), ["hi", "second wording"]);
        if chapter.number >= 5 {
            scene.assert_logs_rebuild_every_request();
        }
    }
}

#[test]
fn a_refused_result_is_not_sent_again_after_a_resume() {
    for chapter in from(5) {
        let scene = chapter.scene();
        scene.write("notes", "what the filter dislikes");
        scene.script([read("notes"), refusal(), say("Gladly.")]);
        scene.run(&["go"]).exits(1);
        scene.run(&["--continue", "try another way"]).success();

        assert_has(&scene.model.last_request().last_result(), "withheld");
        scene.assert_logs_rebuild_every_request();
    }
}

#[test]
fn a_refusal_right_after_a_summary_leaves_the_summary() {
    for chapter in from(10) {
        let scene = chapter.scene();
        scene.model.script_for(SUMMARISER, [say("<think>Hm.</think>We met.")]);
        scene.script([say("Hello."), refusal(), say("Gladly.")]);
        scene.launch(&[]).input("hi\n/compact\nfirst wording\nsecond wording\n").run();

        let body = scene.model.last_request().body;
        assert_has(&body, "We met.");
        assert_lacks(&body, "first wording");
        assert_lacks(&body, "<think>");
    }
}

#[test]
fn opencodes_session_outlives_a_resume_and_differs_between_conversations() {
    for chapter in first_and_last(5) {
        let scene = chapter.scene();
        scene.script([say("Hello.").forever()]);
        let session = |flags: &[&str]| {
            let launch = scene.launch(flags).without_model().env("OPENCODE_API_KEY", "made-up");
            launch.env("OPENCODE_BASE_URL", scene.model.url()).run().success();
            scene.model.last_request().header("x-opencode-session").unwrap().to_string()
        };
        let first = session(&["hi"]);
        assert_eq!(session(&["--continue", "hi"]), first);
        assert_ne!(session(&["hi"]), first);
    }
}
