//! Reading a stored log: as it was written, as people save it, damaged, and from a later program.

use std::fs;

use tests::calls::*;
use tests::*;

fn fixture(name: &str) -> String {
    fs::read_to_string(root().join("tests/fixtures/logs").join(name)).unwrap()
}

fn stored() -> String {
    fixture("version-1.jsonl")
}

/// The stored log with one line, counted from 1, replaced.
fn with_line(number: usize, line: &str) -> String {
    let stored = stored();
    let mut lines: Vec<&str> = stored.lines().collect();
    lines[number - 1] = line;
    lines.join("\n") + "\n"
}

fn with_event_added(mut event: Value) -> String {
    event["seq"] = json!(stored().lines().count() + 1);
    format!("{}{event}\n", stored())
}

/// Resumes a log with these bytes. Gives the warnings and the history that the model is sent.
#[track_caller]
fn resume(scene: &Scene, log: impl AsRef<[u8]>) -> (String, Vec<Message>) {
    scene.write("log", log);
    scene.script([say("Resumed.")]);
    let outcome = scene.run(&["--resume", "log", "go on"]).success();
    let warnings = outcome.stderr.lines().filter(|line| line.starts_with("warning"));
    (warnings.collect(), scene.model.last_request().messages)
}

#[test]
fn a_stored_log_of_version_1_opens_whole() {
    for chapter in from(5) {
        let scene = chapter.scene();
        scene.write("log", stored());
        let log = Log::read(&scene.path("log"));
        let sent = fixture("version-1.requests.jsonl");
        assert_eq!(scene.rebuilt_requests("log"), sent.lines().collect::<Vec<_>>());
        let shown = scene.run(&["--replay", "log"]).success().stdout;

        let (warnings, _) = resume(&scene, stored());
        assert_eq!(warnings, "");
        let request = scene.model.last_request();
        assert_eq!(request.results().len(), log.data("tool/result").len());
        for said in [log.data("user/message"), log.data("assistant/message")].concat() {
            assert_has(&shown, said["text"].as_str().unwrap());
            assert_has(&request.body, &said["text"].to_string());
        }
    }
}

/// The stored log has no `seen`, so its stored form is pinned here.
#[test]
fn a_stored_result_still_says_which_file_was_seen() {
    let seen = json!({ "path": "f", "hash": u64::MAX });
    let log = stored().replacen(r#""is_error":"#, &format!(r#""seen":{seen},"is_error":"#), 1);
    for chapter in from(5) {
        let scene = chapter.scene();
        scene.write("log", &log);
        scene.write("f", "mine\n");
        let launch = scene.launch(&["--resume", "log"]).yolo();
        launch.expect([(write("f", ""), "changed since")]);
    }
}

#[test]
fn a_log_as_people_save_it_gives_the_same_history() {
    let spaced = stored().replace("\"seq\":", " \"seq\" : ").replace('é', "\\u00e9");
    let forms = [
        ("a byte-order mark", format!("\u{feff}{}", stored())),
        ("CRLF", stored().replace('\n', "\r\n")),
        ("blank lines", format!("\n{}  ", stored().replace('\n', "\n \t\n\n"))),
        ("no final newline", stored().trim_end().into()),
        ("another JSON writer", spaced),
    ];
    for chapter in first_and_last(5) {
        let scene = chapter.scene();
        let clean = resume(&scene, stored());
        for (form, log) in &forms {
            assert_eq!(resume(&scene, log), clean, "with {form}");
            let (warnings, history) = resume(&scene, scene.read("log"));
            assert!(warnings.is_empty() && history.starts_with(&clean.1), "again with {form}");
        }
    }
}

#[test]
fn unknown_types_and_fields_are_kept_and_skipped() {
    let log = with_event_added(json!({ "type": "weather/report", "data": { "text": "rain" } }))
        .replace("\"data\":{\"source\"", "\"mood\":1,\"data\":{\"tone\":[],\"source\"");
    assert_has(&log, "mood");
    for chapter in from(5) {
        let scene = chapter.scene();
        let clean = resume(&scene, stored());
        assert_eq!(resume(&scene, &log), clean);
        assert!(scene.read("log").starts_with(&log));
        assert_has(&Log::read(&scene.path("log")).types().join(" "), "weather/report");
    }
}

#[test]
fn a_log_with_an_unknown_required_event_is_shown_but_not_resumed_or_rebuilt() {
    let log = with_event_added(json!({ "type": "history/rewrite", "required": true, "data": {} }));
    for chapter in from(5) {
        let scene = chapter.scene();
        scene.write("log", &log);
        assert_has(&scene.run(&["--replay", "log"]).success().stdout, "Mend the menu.");
        for flags in [&["--resume", "log", "hi"][..], &["--replay", "log", "--request", "1"]] {
            let outcome = scene.run(flags).exits(1);
            assert_has(&outcome.stderr, "history/rewrite");
            assert_eq!(outcome.stdout, "");
        }
        assert_eq!(scene.read("log"), log);
    }
}

#[test]
fn damage_is_an_error_that_names_the_line_and_leaves_the_file_untouched() {
    let last = stored().lines().count();
    let line = |number: usize| stored().lines().nth(number - 1).unwrap().to_string();
    let cases = [
        (3, with_line(3, "oops")),
        (3, with_line(3, "\0\0\0\0")),
        (3, with_line(3, &line(3)[..20]) + "{\"torn"),
        (3, with_line(3, &line(2))),
        (4, with_line(3, "")),
        (3, with_line(3, r#"{"seq":3,"type":"user/message","data":{"text":7}}"#)),
        (last, with_line(last, "oops")),
        (last + 1, stored().repeat(2)),
        (1, with_line(1, &line(1).replace("\"version\":1", "\"version\":2"))),
        (1, with_line(1, r#"{"seq":1,"type":"turn/start","data":{}}"#)),
        (1, line(1)[..20].into()),
        (1, String::new()),
        (1, "# Notes, and not a log".into()),
    ];
    for chapter in first_and_last(5) {
        let scene = chapter.scene();
        for (number, log) in &cases {
            scene.write("my.log", log);
            for flag in ["--resume", "--replay"] {
                let outcome = scene.run(&[flag, "my.log"]).exits(1);
                assert_has(&outcome.stderr, &format!("my.log: line {number} "));
            }
            assert_eq!(&scene.read("my.log"), log);
        }
    }
}

#[test]
fn continue_reports_a_damaged_log_and_does_not_pass_over_it() {
    for chapter in from(5) {
        let scene = chapter.scene();
        scene.write(".harness/sessions/1.jsonl", stored());
        scene.write(".harness/sessions/2.jsonl", with_line(2, "oops"));
        assert_has(&scene.run(&["--continue", "hi"]).exits(1).stderr, "2.jsonl: line 2 ");
    }
}

#[test]
fn a_torn_last_line_is_dropped_with_one_warning_and_swallows_nothing() {
    for chapter in from(5) {
        let scene = chapter.scene();
        let (_, clean) = resume(&scene, stored());
        for tail in [&b"{\"text\":\"\xe4"[..], b"\0\0\0\0"] {
            let (warnings, history) = resume(&scene, [stored().as_bytes(), tail].concat());
            assert_has(&warnings, "torn");
            assert_eq!(history, clean);

            let (warnings, history) = resume(&scene, scene.read("log"));
            assert_eq!((warnings.as_str(), history.len()), ("", clean.len() + 2));
        }
    }
}
