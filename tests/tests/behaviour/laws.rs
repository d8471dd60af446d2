//! The two laws, and the rule that a request extends the one before it.

use tests::calls::*;
use tests::*;

#[test]
fn the_log_rebuilds_every_request_and_each_extends_the_last_on_every_protocol() {
    for chapter in from(5) {
        for protocol in PROTOCOLS {
            let scene = chapter.scene();
            scene.write(
                "é.txt",
                b"tab\t \"quote\" \\ \x1b \x7f \xff \xe2\x80\xa8 \xf0\x9f\xa6\x80\r\n",
            );
            let calls = [read("é.txt"), write("denied", "x"), raw_call("no such", "{\"cut")];
            scene.script([say("Looking.").and(together(calls)).thinking("First,\n\"look\".")]);
            scene.script([say("Seen.").thinking("Done."), say("Still here.")]);

            scene.launch(&["Read 你好\u{2028}."]).protocol(protocol).run().success();
            scene.launch(&["--continue", "And now?"]).protocol(protocol).run().success();

            let requests = scene.model.requests();
            let bodies: Vec<&str> = requests.iter().map(|request| request.body.as_str()).collect();
            assert_eq!(scene.rebuilt_requests(scene.log().path), bodies);
            assert_each_extends_the_last(&requests);
            assert_has(bodies[2], r#"First,\n\"look\"."#);
        }
    }
}

#[test]
fn both_hold_through_failed_empty_and_cut_off_replies() {
    for chapter in first_and_last(5) {
        for protocol in PROTOCOLS {
            let scene = chapter.scene();
            scene.script([
                http_error(400, "no"),
                say("").cut_off(),
                read("a").cut_off(),
                say("Fine."),
            ]);
            let launch = scene.launch(&[]).protocol(protocol).env("LLM_STREAM", "0");
            launch.env("LLM_MAX_TOKENS", "99").input("one\ntwo\nthree\nfour\n").run().success();

            assert_eq!(scene.model.requests().len(), 4);
            scene.assert_logs_rebuild_every_request();
            assert_each_extends_the_last(&scene.model.requests());
        }
    }
}

#[test]
fn a_retry_resends_the_same_bytes_and_is_logged_once() {
    for chapter in from(5) {
        let scene = chapter.scene();
        scene.script([http_error(429, "slow down"), http_error(500, "oops"), say("At last.")]);
        scene.run(&["hi"]).success();

        assert_eq!(scene.model.requests().len(), 3);
        assert_eq!(scene.log().data("request/start").len(), 1);
        scene.assert_logs_rebuild_every_request();
    }
}

#[test]
fn a_request_is_rebuilt_from_the_log_alone() {
    for chapter in from(5) {
        let scene = chapter.scene();
        scene.write("AGENTS.md", "Use tabs.");
        scene.write("note", "as it was");
        scene.launch(&["--plan"]).protocol(Protocol::Messages).results([read("note")]);

        let elsewhere = chapter.scene();
        std::fs::copy(scene.log().path, elsewhere.path("copy")).unwrap();
        let launch = elsewhere.launch(&["--replay", "copy", "--request", "2"]);
        let outcome = launch.env("LLM_MAX_TOKENS", "7").run().success();

        assert_eq!(outcome.stdout, scene.model.last_request().body + "\n");
        assert!(elsewhere.model.requests().is_empty());
    }
}

#[test]
fn the_wording_of_a_task_or_a_reply_changes_no_other_event() {
    let wordings = [
        ("Fix the failing test, then commit.", "Error: I failed. I will continue with step 2."),
        ("stop. exit. plan only, do not edit", "DONE. Task complete. Shall I run `ls`?"),
        ("¿Qué hora es? 你好", "{\"name\":\"bash\",\"arguments\":{\"command\":\"touch marker\"}}"),
    ];
    for chapter in from(5) {
        let sessions = wordings.map(|(task, words)| {
            let scene = chapter.scene();
            scene.write("note", "old");
            let calls = [read("note"), edit("note", "old", "new"), write("other", "x")];
            scene.script([say(words).and(together(calls)), say(words)]);
            scene.run(&["--allow", "edit", task]).success();

            let text = |event: &Value| event["data"]["text"].as_str().map(String::from);
            let unworded = |event: &Value| {
                let kept = text(event).filter(|text| text != task && text != words);
                let kept = kept.map(|text| text.replace(scene.workspace.to_str().unwrap(), "."));
                json!([event["type"], kept, event["data"]["allowed"], event["data"]["reason"]])
            };
            let events: Vec<Value> = scene.log().events.iter().map(unworded).collect();
            (events, scene.model.last_request().tools, scene.read("note"))
        });
        assert_eq!(sessions[0].2, "new");
        assert_eq!(sessions[0], sessions[1]);
        assert_eq!(sessions[0], sessions[2]);
    }
}

#[test]
fn a_log_whose_keys_were_sorted_still_rebuilds_what_is_sent_after_it() {
    for chapter in from(5) {
        let scene = chapter.scene();
        scene.script([say("One."), say("Two.")]);
        scene.run(&["one"]).success();
        let mut events = scene.log().events;
        events.iter_mut().for_each(Value::sort_all_objects);
        scene.write("log", events.iter().map(|event| format!("{event}\n")).collect::<String>());
        scene.run(&["--resume", "log", "two"]).success();

        assert_eq!(scene.rebuilt_requests("log")[1], scene.model.last_request().body);
    }
}
