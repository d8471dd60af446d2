//! Where inherited history ends, forks, and goals that wait for a person.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use tests::calls::*;
use tests::*;

/// Writes `parent`: a turn of two steps, and a turn of one. Gives the `seq` of each step's end.
fn write_parent(scene: &Scene) -> Vec<u64> {
    scene.script([bash("echo x >>runs"), say("First answer."), say("Second answer.")]);
    scene.launch(&["--transcript", "parent"]).yolo().input("one\ntwo\n").run().success();
    seqs(&Log::read(&scene.path("parent")), "step/end")
}

fn seqs(log: &Log, kind: &str) -> Vec<u64> {
    let events = log.events.iter().filter(|event| event["type"] == kind);
    events.map(|event| event["seq"].as_u64().unwrap()).collect()
}

fn first_lines(text: &str, count: u64) -> String {
    text.split_inclusive('\n').take(count as usize).collect()
}

/// Leaves in `log` a goal that was active when its process died.
fn store_a_goal(scene: &Scene) {
    let gate = Gate::new();
    scene.script([bash("true"), say("").held(&gate)]);
    let flags = ["--transcript", "log", "--goal", "Mend it.", "--check", "touch checked"];
    let live = scene.launch(&flags).yolo().spawn();
    gate.wait_for(1);
    live.signal(Signal::KILL);
    live.wait();
    gate.open();
}

#[test]
fn each_resume_marks_where_its_inheritance_ends_and_the_model_sees_nothing_of_it() {
    for chapter in from(22) {
        let scene = chapter.scene();
        scene.script([say("Hello.").forever()]);
        scene.run(&["one"]).success();
        let inherited = scene.log().events.len() as u64;
        assert!(scene.log().data("session/end-seed").is_empty());

        scene.run(&["--continue", "two"]).success();
        let outcome = scene.launch(&["--continue"]).input("three\n/tree\n").run().success();

        let log = scene.log();
        assert_eq!(log.data("session/end-seed"), [&json!({ "parent": null }); 2]);
        assert_eq!(seqs(&log, "session/end-seed")[0], inherited + 1);
        assert_eq!(outcome.stdout.matches("\n  resumed").count(), 2, "{outcome}");
        assert_eq!(scene.model.last_request().user_texts(), ["one", "two", "three"]);
        assert_each_extends_the_last(&scene.model.requests());
    }
}

#[test]
fn two_forks_share_their_parents_history_and_not_each_others() {
    for chapter in from(22) {
        let scene = chapter.scene();
        write_parent(&scene);
        let (parent, last) = (scene.read("parent"), scene.model.last_request());
        let modified = || fs::metadata(scene.path("parent")).unwrap().modified().unwrap();
        let before = modified();
        scene.script([say("Forked.").forever()]);

        for way in ["left", "right"] {
            scene.run(&["--fork", "parent", way]).success();
            assert_eq!(scene.model.last_request().user_texts(), ["one", "two", way]);
            assert!(scene.model.last_request().extends(&last));
        }

        assert_eq!((scene.read("parent"), modified()), (parent.clone(), before));
        assert_eq!(scene.log_paths().len(), 2);
        let origin = json!({ "log": scene.path("parent"), "seq": parent.lines().count() });
        for path in scene.log_paths() {
            assert!(fs::read_to_string(&path).unwrap().starts_with(&parent));
            assert_eq!(fs::metadata(&path).unwrap().permissions().mode() & 0o777, 0o600);
            assert_eq!(Log::read(&path).data("session/end-seed"), [&json!({ "parent": origin })]);
        }
        scene.assert_logs_rebuild_every_request();
    }
}

#[test]
fn a_fork_at_a_steps_end_knows_nothing_later_and_runs_nothing_again() {
    for chapter in from(22) {
        let scene = chapter.scene();
        let ends = write_parent(&scene);
        let parent = scene.read("parent");
        scene.script([say("Forked.").forever()]);

        for (steps, end) in (1..).zip(ends) {
            let at = end.to_string();
            let flags = ["--fork", "parent", "--at", &at, "--transcript", &at, "instead"];
            scene.launch(&flags).yolo().run().success();

            let body = scene.model.last_request().body;
            let known = ["echo x", "First answer.", "Second answer."].map(|it| body.contains(it));
            assert_eq!(known, [1, 2, 3].map(|step| step <= steps));
            assert!(scene.read(&at).starts_with(&first_lines(&parent, end)));
            let shown = scene.run(&["--replay", &at]).success().stdout;
            assert_has(&shown, &format!("forked at event {end}"));
        }
        assert_eq!((scene.read("runs"), scene.read("parent")), ("x\n".into(), parent));
    }
}

#[test]
fn a_point_that_is_not_a_steps_end_is_an_error_that_names_the_nearest() {
    for chapter in from(22) {
        let scene = chapter.scene();
        let ends = write_parent(&scene);
        let cases = [
            (1, format!("try --at {};", ends[0])),
            (ends[1] + 1, format!("try --at {} or {};", ends[1], ends[2])),
            (9_999, format!("try --at {};", ends[2])),
        ];
        for (at, advice) in cases {
            let outcome = scene.run(&["--fork", "parent", "--at", &at.to_string(), "hi"]);
            assert_has(&outcome.exits(2).stderr, &advice);
        }
        assert!(scene.log_paths().is_empty());
    }
}

#[test]
fn a_fork_that_cannot_be_made_writes_nothing() {
    let start = r#"{"seq":1,"type":"session/start","data":{"version":1}}"#;
    let unknown = r#"{"seq":2,"type":"history/rewrite","required":true,"data":{}}"#;
    let cases: [(&[&str], i32, &str); 10] = [
        (&["--fork", "missing"], 2, "no log at missing"),
        (&["--at", "3"], 2, "--at needs --fork"),
        (&["--fork", "log", "--at", "0"], 2, "above 0"),
        (&["--fork", "log", "--at", "1"], 2, "no step has ended"),
        (&["--fork", "log", "--continue"], 2, "not both"),
        (&["--fork", "log", "--replay", "log"], 2, "not both"),
        (&["--fork", "log", "--show-prompt"], 2, "not both"),
        (&["--fork", "log", "--transcript", "log"], 2, "exists"),
        (&["--fork", "damaged"], 1, "line 2 "),
        (&["--fork", "later"], 1, "history/rewrite"),
    ];
    for chapter in from(22) {
        let scene = chapter.scene();
        scene.write("log", start);
        scene.write("damaged", format!("{start}\noops\n"));
        scene.write("later", format!("{start}\n{unknown}\n"));
        for (flags, status, complaint) in cases {
            assert_has(&scene.run(flags).exits(status).stderr, complaint);
        }
        assert!(scene.log_paths().is_empty() && scene.read("log") == start);
    }
}

#[test]
fn a_session_that_is_in_mid_call_is_forked_from_its_last_whole_step_and_goes_on_undisturbed() {
    for chapter in from(22) {
        let scene = chapter.scene();
        let (tether, latch) = (scene.tether("tether"), scene.latch("latch"));
        scene.script([bash("echo early"), bash(&tether.around(&latch.command()))]);
        scene.script([say("Forked."), say("Finished.")]);
        let live = scene.launch(&["--transcript", "parent", "go"]).yolo().spawn();
        tether.wait_until_started();

        scene.run(&["--fork", "parent", "instead"]).success();

        assert_eq!(scene.model.last_request().results(), ["early\n[exit code 0]"]);
        latch.release();
        assert_has(&live.finish().success().stdout, "Finished.");
        assert_eq!(Log::read(&scene.path("parent")).turn_ends(), ["natural-stop"]);
    }
}

#[test]
fn a_parent_that_is_torn_or_saved_by_an_editor_forks_the_same_and_is_not_mended() {
    for chapter in from(22) {
        let scene = chapter.scene();
        write_parent(&scene);
        let clean = scene.read("parent");
        scene.script([say("Forked.").forever()]);
        let saved = format!("\u{feff}{}", clean.replace('\n', "\r\n\r\n"));

        for form in [&clean, &format!("{clean}{{\"seq\":"), &saved, clean.trim_end()] {
            scene.write("parent", form);
            scene.run(&["--fork", "parent", "three"]).success();
            assert_eq!(scene.read("parent"), form);
        }

        let requests = scene.model.requests();
        assert!(requests[4..].iter().all(|request| request.body == requests[3].body));
        scene.run(&["--continue", "four"]).success();
        assert_eq!(scene.model.last_request().user_texts(), ["one", "two", "three", "four"]);
    }
}

#[test]
fn a_fork_from_before_a_compaction_has_the_history_that_the_summary_hid() {
    for chapter in from(22) {
        let scene = chapter.scene();
        scene.model.script_for(SUMMARISER, [say("They talked.")]);
        scene.script([say(&"A long answer. ".repeat(100)), say("Forked.").forever()]);
        scene.launch(&["--transcript", "parent"]).input("one\n/compact\n").run().success();
        let end = seqs(&Log::read(&scene.path("parent")), "step/end")[0].to_string();

        for (at, is_summarised) in [(&["--at", &end][..], false), (&[], true)] {
            scene.launch(&["--fork", "parent", "two"]).args(at).run().success();

            let body = scene.model.last_request().body;
            assert_eq!(body.contains("They talked."), is_summarised);
            assert_eq!(body.contains("A long answer."), !is_summarised);
        }
    }
}

#[test]
fn a_resumed_or_forked_goal_spends_nothing_until_a_person_arms_it() {
    for chapter in from(22) {
        for flag in ["--resume", "--fork"] {
            let scene = chapter.scene();
            store_a_goal(&scene);
            let start = |lines: &str| scene.launch(&[flag, "log"]).yolo().input(lines).run();

            let outcome = start("/goal\n").success();
            assert_has(&outcome.stdout, "waiting for /goal resume");
            assert_has(&outcome.stderr, "check: touch checked");
            assert_eq!(scene.model.requests().len(), 2);

            scene.script([say("An ordinary answer.")]);
            start("a question\n").success();
            assert!(scene.model.requests().len() == 3 && !scene.exists("checked"));

            scene.script([say("Mended.")]);
            assert_has(&start("/goal resume\n/goal\n").success().stdout, "complete");
            assert!(scene.exists("checked"));
        }
    }
}

#[test]
fn the_goal_flag_arms_a_goal_again_with_its_own_checks() {
    for chapter in from(22) {
        let scene = chapter.scene();
        store_a_goal(&scene);
        scene.script([say("Mended.")]);

        scene.run(&["--resume", "log", "--goal", "Mend it.", "--check", "touch own"]).success();

        assert!(scene.exists("own") && !scene.exists("checked"));
    }
}

#[test]
fn the_last_chapter_resumes_and_forks_a_log_that_uses_all_that_an_earlier_one_has() {
    let Some(last) = from(22).last() else { return };
    for writer in between(5, last.number - 1) {
        let written = writer.scene();
        written.write_skill("release", "Tag it.");
        written.model.script_for(SUMMARISER, [say("They talked.")]);
        written.model.script_for(EXPLORER, [say("Found it.").forever()]);
        let calls = [
            (5, write("note", "hello")),
            (8, skill("release")),
            (9, spawn_agent("explorer", "Look.")),
            (11, plan("Ship it")),
            (12, background("sleep 300")),
            (16, member("ada", "explorer").and(receive())),
        ];
        let lines = [(5, "one"), (10, "/compact"), (17, "/goal Ship."), (19, "/unload search")];
        let calls = calls.into_iter().filter(|(first, _)| *first <= writer.number);
        let lines = lines.iter().filter(|(first, _)| *first <= writer.number);
        let input: String = lines.map(|(_, line)| format!("{line}\n")).collect();
        let long = say(&"A long answer. ".repeat(100));
        written.script([together(calls.map(|(_, call)| call)), long, say("Noted.").forever()]);
        let checks: &[&str] = if writer.number >= 17 { &["--check", "true"] } else { &[] };
        written.launch(checks).yolo().input(input + "two\n").run().success();
        let before = written.model.last_request();

        let scene = last.scene();
        fs::copy(written.log().path, scene.path("log")).unwrap();
        scene.script([say("Resumed.").forever()]);
        for flag in ["--fork", "--resume"] {
            assert_lacks(&scene.run(&[flag, "log", "three"]).success().stderr, "warning");
            assert!(scene.model.last_request().messages.starts_with(&before.messages));
        }
        let number = written.log().data("request/start").len().to_string();
        let rebuilt = scene.run(&["--replay", "log", "--request", &number]).success();
        assert_eq!(rebuilt.stdout.trim_end(), before.body);
    }
}
