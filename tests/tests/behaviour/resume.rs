//! Going on from a log, and showing one.

use std::fs::{self, File};
use std::time::{Duration, SystemTime};

use tests::calls::*;
use tests::*;

#[test]
fn a_resumed_session_has_its_history_and_appends_to_its_log() {
    for chapter in from(5) {
        let scene = chapter.scene();
        scene.script([say("Hello, Ada."), say("You are Ada.")]);
        scene.run(&["--transcript", "log", "I am Ada."]).success();
        let before = scene.read("log");
        scene.run(&["--resume", "log", "Who am I?"]).success();

        assert_eq!(scene.model.last_request().user_texts(), ["I am Ada.", "Who am I?"]);
        assert_has(&scene.model.last_request().body, "Hello, Ada.");
        assert!(scene.read("log").starts_with(&before));
        let log = Log::read(&scene.path("log"));
        assert_eq!((log.data("session/start").len(), log.data("request/header").len()), (1, 1));
    }
}

#[test]
fn continue_takes_the_log_written_last_in_which_something_was_said() {
    for chapter in from(5) {
        let scene = chapter.scene();
        scene.script([say("Noted.").forever()]);
        let [latest, stale, child] =
            ["a.jsonl", "b.jsonl", "a/child.jsonl"].map(|name| format!(".harness/sessions/{name}"));
        for (path, task) in [(&latest, "latest"), (&stale, "stale"), (&child, "child")] {
            scene.run(&["--transcript", path, task]).success();
        }
        let yesterday = SystemTime::now() - Duration::from_secs(86_400);
        File::open(scene.path(&stale)).unwrap().set_modified(yesterday).unwrap();
        scene.launch(&[]).input("/help\n").run().success();

        assert_has(&scene.run(&["--continue", "more"]).success().stderr, &latest);
        assert_eq!(scene.model.last_request().user_texts(), ["latest", "more"]);
    }
}

#[test]
fn a_missing_log_or_flags_that_disagree_are_wrong_usage() {
    let cases: [(&[&str], &str); 9] = [
        (&["--continue", "hi"], "no session to continue"),
        (&["--resume", "missing", "hi"], "no log at missing"),
        (&["--replay", "missing"], "no log at missing"),
        (&["--resume", "a", "--continue"], "not both"),
        (&["--resume", "a", "--transcript", "b"], "not both"),
        (&["--replay", "a", "hi"], "not both"),
        (&["--demo", "--transcript", "a"], "not both"),
        (&["--request", "1"], "needs --replay"),
        (&["--replay", "a", "--request", "0"], "above 0"),
    ];
    for chapter in from(5) {
        let scene = chapter.scene();
        for (flags, complaint) in cases {
            assert_has(&scene.run(flags).exits(2).stderr, complaint);
        }
        assert_eq!(fs::read_dir(&scene.workspace).unwrap().count(), 0);
    }
}

#[test]
fn a_log_goes_on_under_any_protocol_without_the_reasoning_of_another() {
    use Protocol::*;
    for chapter in first_and_last(5) {
        let scene = chapter.scene();
        // Each protocol follows each other one once.
        let protocols = [Chat, Messages, Responses, Chat, Responses, Messages, Chat];
        for (turn, protocol) in protocols.into_iter().enumerate() {
            scene.script_calls([read(&format!("{turn}")).thinking(&format!("thought {turn}"))]);
            let flags: &[&str] = if turn == 0 { &["go"] } else { &["--continue", "go"] };
            scene.launch(flags).protocol(protocol).run().success();

            let request = scene.model.last_request();
            assert_eq!((request.protocol, request.results().len()), (protocol, turn + 1));
            for (earlier, origin) in protocols[..=turn].iter().enumerate() {
                // Only Chat's reasoning is unsigned, and so outlives a change of header.
                let kept = earlier == turn || (*origin, protocol) == (Chat, Chat);
                assert_eq!(request.body.contains(&format!("thought {earlier}")), kept);
            }
        }
        assert_eq!(scene.log().data("request/header").len(), protocols.len());
        scene.assert_logs_rebuild_every_request();
    }
}

#[test]
fn a_log_of_any_chapter_is_shown_rebuilt_and_resumed_by_the_next_and_the_last() {
    let chapters: Vec<&Chapter> = from(5).collect();
    for (position, writer) in chapters.iter().enumerate() {
        let written = writer.scene();
        written.result(read("missing"));
        let later = &chapters[position + 1..];
        for reader in later.iter().take(1).chain(later.iter().skip(1).last()) {
            println!("in chapter {}, with a log of {}", reader.name, writer.name);
            let scene = reader.scene();
            fs::copy(written.log().path, scene.path("log")).unwrap();
            assert_has(&scene.run(&["--replay", "log"]).success().stdout, "done");
            assert_eq!(scene.rebuilt_requests("log")[1], written.model.last_request().body);

            scene.script([say("Resumed.")]);
            scene.run(&["--resume", "log", "more"]).success();
            let history = written.model.last_request().messages;
            assert!(scene.model.last_request().messages.starts_with(&history));
        }
    }
}

#[test]
fn neither_permissions_nor_the_server_come_from_the_log() {
    for chapter in from(5) {
        let (first, second) = (chapter.scene(), chapter.scene());
        first.script_calls([write("a", "1")]);
        let mut live = first.launch(&["go"]).terminal();
        live.wait_for("Allow write?");
        live.type_line("a");
        live.wait().success();

        let log = first.log().path;
        let launch = second.launch(&["--resume", log.to_str().unwrap()]);
        assert_has(&launch.results([write("marker", "1")])[1], "Denied");
        assert!(!second.exists("marker"));
        assert_eq!(first.model.requests().len(), 2);
    }
}

#[test]
fn replay_shows_the_session_and_runs_sends_and_writes_nothing() {
    for chapter in from(5) {
        let scene = chapter.scene();
        scene.write("note", "old\n");
        let calls = together([bash("touch marker"), edit("note", "old", "new")]);
        scene.script([say("On it.\x1b[2J").and(calls), say("All done.")]);
        scene.run(&["--yolo", "--transcript", "log", "Change it."]).success();
        scene.shell("rm marker; printf '{\"torn' >> log");
        let state = || scene.shell("ls -A; cat log note");
        let before = state();

        let outcome = scene.run(&["--replay", "log"]).success();
        let mut rest = outcome.stdout.as_str();
        for part in ["> Change it.", "On it.", "touch marker", "allowed by", "+new", "All done."] {
            rest = rest.split_once(part).unwrap_or_else(|| panic!("{part}: {outcome}")).1;
        }
        assert_lacks(&outcome.stdout, "\x1b");
        assert_has(&outcome.stderr, "torn");
        assert_eq!((state(), scene.model.requests().len()), (before, 2));
    }
}

#[test]
fn a_request_that_is_missing_or_does_not_add_up_is_reported() {
    for chapter in from(5) {
        let scene = chapter.scene();
        scene.script([say("Hello.")]);
        scene.run(&["--transcript", "log", "as sent"]).success();
        let outcome = scene.run(&["--replay", "log", "--request", "2"]).exits(2);
        assert_has(&outcome.stderr, "the log has 1");

        scene.write("log", scene.read("log").replace("as sent", "edited later"));
        let outcome = scene.run(&["--replay", "log", "--request", "1"]).success();
        let size = scene.model.last_request().body.len();
        assert_has(&outcome.stderr, &format!("warning: {size} bytes were sent"));
    }
}

#[test]
fn write_does_not_discard_a_change_that_was_made_between_two_runs() {
    for chapter in from(5) {
        let scene = chapter.scene();
        ["read", "edited", "untouched"].iter().for_each(|name| scene.write(name, "old\n"));
        scene.results([read("read"), edit("edited", "old", "new"), write("written", "new\n")]);
        scene.launch(&["--continue"]).results([read("untouched")]);
        ["read", "edited", "written"].iter().for_each(|name| scene.write(name, "mine\n"));

        scene.launch(&["--continue"]).yolo().expect([
            (write("./read", "theirs\n"), "Read it again"),
            (write("edited", "theirs\n"), "Read it again"),
            (write("written", "theirs\n"), "Read it again"),
            (write("untouched", "theirs\n"), "Wrote"),
            (read("read"), "mine"),
            (write("read", "both\n"), "Wrote"),
        ]);
        assert_eq!([scene.read("edited"), scene.read("written")], ["mine\n"; 2]);
    }
}

#[test]
fn an_always_is_asked_again_after_a_resume() {
    for chapter in from(5) {
        let scene = chapter.scene();
        scene.script_calls([bash("touch marker")]);
        let mut live = scene.launch(&["go"]).plain().terminal();
        live.wait_for("Allow bash?");
        live.type_line("a");
        live.wait().success();
        scene.launch(&["--continue"]).expect([(bash("touch marker"), "Denied")]);
    }
}
