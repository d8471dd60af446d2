//! What the log holds, where it is kept, and what happens when it cannot be written.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use tests::calls::*;
use tests::*;

#[test]
fn a_log_records_each_intent_and_then_its_outcome() {
    for chapter in from(5) {
        let scene = chapter.scene();
        scene.write("note", "old\n");
        scene.script([edit("note", "old", "new").usage(30, 20, 5), say("Changed.")]);
        scene.run(&["--yolo", "Change it."]).success();

        let log = scene.log();
        let first = &log.events[0];
        assert_eq!((log.types()[0], &first["data"]["version"]), ("session/start", &json!(1)));
        assert!(log.events.iter().all(|event| event["time"].as_u64() > Some(1_600_000_000_000)));
        assert_eq!(
            log.types_of(&["user/", "request/", "assistant/", "tool/", "permission/"]).join(" "),
            "user/message request/header request/start request/usage assistant/message \
             tool/call permission/decision tool/result request/start request/usage assistant/message"
        );
        assert_eq!(log.data("user/message"), [&json!({ "source": "user", "text": "Change it." })]);
        let sent = &scene.model.requests()[0];
        assert_eq!(log.data("request/header")[0]["system"], sent.system);
        assert_eq!(log.data("request/start")[0]["bytes"], sent.body.len());
        let usage = json!({ "input": 30, "cached": 20, "output": 5, "reasoning": 0 });
        assert_eq!(log.data("request/usage")[0], &usage);

        let result = log.data("tool/result")[0];
        assert_eq!(result["call_id"], log.data("tool/call")[0]["id"]);
        assert!(result["is_error"] == false && result["duration_ms"].is_u64());
        assert_has(result["diff"].as_str().unwrap(), "-old\n+new");
        assert_lacks(&scene.model.last_request().body, "+new");
    }
}

#[test]
fn a_call_is_in_the_file_before_it_runs() {
    for chapter in from(5) {
        let scene = chapter.scene();
        scene.result(bash("cp ~/.config/harness/sessions/*/*.jsonl snapshot"));

        let snapshot = Log::read(&scene.path("snapshot"));
        assert_eq!(
            snapshot.types_of(&["tool/", "permission/"]),
            ["tool/call", "permission/decision"]
        );
    }
}

#[test]
fn the_log_says_who_allowed_or_denied_each_call() {
    for chapter in from(5) {
        let scene = chapter.scene();
        scene.script_calls([together([write("a", "1"), write("b", "2"), read("../outside")])]);
        let mut live = scene.launch(&["go"]).terminal();
        for answer in ["y", "n not that one"] {
            live.wait_for("Allow write?");
            live.type_line(answer);
        }
        live.wait().success();

        let log = scene.log();
        let decisions = log.data("permission/decision");
        let who: Value =
            decisions.iter().map(|data| json!([data["by"], data["allowed"]])).collect();
        assert_eq!(who, json!([["user", true], ["user", false], ["policy", false]]));
        assert_has(decisions[1]["reason"].as_str().unwrap(), "not that one");
    }
}

#[test]
fn a_log_is_private_and_leaves_nothing_in_the_workspace() {
    for chapter in from(5) {
        let scene = chapter.scene();
        scene.shell("git init -q project");
        scene.script([say("Hello.")]);
        let outcome = scene.run(&["--cwd", "project", "hi"]).success();

        let path = scene.log().path;
        assert_has(&outcome.stderr, path.to_str().unwrap());
        let mode = |path: &Path| path.metadata().unwrap().permissions().mode() & 0o777;
        assert_eq!((mode(&path), mode(path.parent().unwrap())), (0o600, 0o700));
        assert_eq!(scene.shell("ls -A . project"), ".:\nproject\n\nproject:\n.git\n");
    }
}

#[test]
fn work_across_the_whole_workspace_leaves_the_logs_alone() {
    for chapter in from(5) {
        let scene = chapter.scene();
        scene.write("a.txt", "oldname");
        scene.commit_all();
        scene.script([say("Noted.")]);
        scene.run(&["remember oldname"]).success();

        let sweep = "grep -rl oldname . | xargs perl -pi -e s/oldname/newname/; git clean -fdx; git stash -a";
        scene.launch(&["--continue"]).yolo().results([bash(sweep)]);

        assert_has(&scene.model.last_request().body, "remember oldname");
        scene.assert_logs_rebuild_every_request();
    }
}

#[test]
fn two_workspaces_of_one_name_keep_their_logs_apart_and_a_link_leads_to_the_same() {
    for chapter in from(5) {
        let scene = chapter.scene();
        scene.shell("mkdir -p a/app b/app; ln -s a/app link");
        scene.script([say("Noted.").forever()]);
        scene.run(&["--cwd", "a/app", "first"]).success();
        scene.run(&["--cwd", "b/app", "second"]).success();

        scene.run(&["--cwd", "link", "--continue", "third"]).success();

        assert_eq!(scene.model.last_request().user_paragraphs(), ["first", "third"]);
    }
}

#[test]
fn the_file_tools_cannot_reach_the_logs_when_the_home_folder_is_the_workspace() {
    for chapter in from(5) {
        let scene = chapter.scene();
        scene.script([say("Noted.")]);
        scene.run(&["a needle"]).success();
        let log = scene.log().path.display().to_string();

        let calls = [read(&log), write(&log, ""), grep("needle", ".")];
        let results = scene.launch(&["--cwd", "../home"]).yolo().results(calls);

        results[..2].iter().for_each(|result| assert_has(result, "the user's logs"));
        assert_lacks(&results[2], "a needle");
    }
}

#[test]
fn a_log_that_another_program_touches_stops_the_run_with_the_cause() {
    let cases = [
        (": >log", "emptied"),
        ("echo >>log", "changed"),
        ("printf x 1<>log; touch -t 200101010000 log", "changed"),
        ("cp log copy; mv copy log", "replaced"),
        ("mv log elsewhere", "deleted or moved"),
    ];
    for chapter in first_and_last(5) {
        for (command, fate) in cases {
            let scene = chapter.scene();
            scene.script([bash(command).and(bash("touch marker"))]);

            let outcome = scene.launch(&["--transcript", "log", "go"]).yolo().run().exits(1);

            assert_has(&outcome.stderr, &format!("another program has {fate} the log"));
            assert!(!scene.exists("marker"));
        }
    }
}

#[test]
fn no_credential_reaches_the_log() {
    for chapter in from(5) {
        let scene = chapter.scene();
        scene.write("note", "the-key-of-this-test");
        scene.script([read("note"), http_error(400, "the-key-of-this-test is unwelcome")]);
        let url = scene.model.url() + "?token=the-token-of-this-test";
        let launch = scene.launch(&["hi"]).env("LLM_BASE_URL", url);
        launch.env("LLM_API_KEY", "the-key-of-this-test").run().exits(1);

        assert_eq!(scene.log().data("request/header")[0]["base_url"], scene.model.url());
        assert_lacks(&fs::read_to_string(scene.log().path).unwrap(), "of-this-test");
    }
}

#[test]
fn debug_traces_every_event() {
    for chapter in from(5) {
        let scene = chapter.scene();
        scene.script_calls([read("missing")]);
        let outcome = scene.run(&["--debug", "hi"]).success();

        for (seq, kind) in (1..).zip(scene.log().types()).skip(1) {
            let label = format!("event {seq}: ");
            let line = outcome.stderr.lines().find(|line| line.starts_with(&label));
            assert_has(line.expect(&label), kind);
        }
        assert_lacks(&outcome.stdout, "tool/call");
    }
}

#[test]
fn a_transcript_makes_its_folders_and_never_overwrites() {
    for chapter in from(5) {
        let scene = chapter.scene();
        let name = "my logs/été/one.jsonl";
        scene.script([say("Hello.")]);
        scene.run(&["--transcript", name, "hi"]).success();
        let written = scene.read(name);
        assert_has(&written, "Hello.");
        assert!(scene.log_paths().is_empty());

        assert_has(&scene.run(&["--transcript", name, "again"]).exits(2).stderr, "--resume");
        assert_eq!(scene.read(name), written);
    }
}

#[test]
fn the_file_tools_cannot_touch_a_transcript_in_the_workspace() {
    for chapter in from(5) {
        let scene = chapter.scene();
        let calls = [read("log"), write("log", "gone"), edit("./log", "\"seq\":1,", "")];
        let results = scene.launch(&["--transcript", "log"]).yolo().results([together(calls)]);

        results.iter().for_each(|result| assert_has(result, "this session's log"));
        assert_eq!(Log::read(&scene.path("log")).data("tool/result").len(), 3);
    }
}

#[test]
fn a_second_writer_is_refused_until_the_first_has_gone() {
    for chapter in from(5) {
        let scene = chapter.scene();
        let gate = Gate::new();
        scene.script([say("Wait.").held(&gate), say("Mine now.")]);
        let first = scene.launch(&["--transcript", "log", "first"]).spawn();
        gate.wait_for(1);
        let before = scene.read("log");

        assert_has(&scene.run(&["--resume", "log", "second"]).exits(1).stderr, "log is in use");
        assert_has(&scene.run(&["--replay", "log"]).success().stdout, "first");
        assert_eq!(scene.read("log"), before);

        first.signal(Signal::KILL);
        first.wait();
        gate.open();
        scene.run(&["--resume", "log", "third"]).success();
        assert_eq!(scene.model.last_request().user_paragraphs(), ["first", "third"]);
    }
}

/// A write past 100 KiB of any file fails part-way, as it does on a full disk.
const SMALL_DISK: &str = r#"trap '' XFSZ; ulimit -f 100; exec "$@""#;

#[test]
fn a_full_disk_stops_the_run_before_anything_is_done_unlogged() {
    let filler = |kib: usize| "x".repeat(kib * 1024);
    let touch = || bash("touch marker");
    // The last event that fits, and a reply that makes the next one too long.
    let cases = [
        ("request/usage", say(&filler(100)).and(touch())),
        ("assistant/message", bash(&format!("touch marker # {}", filler(60)))),
        ("permission/decision", say(&filler(75)).and(bash("seq 9999")).and(touch())),
    ];
    for chapter in first_and_last(5) {
        for (kind, reply) in &cases {
            let scene = chapter.scene();
            scene.script([reply.clone()]);
            let launch = scene.launch(&[]).yolo().within(SMALL_DISK);
            let outcome = launch.input("one\ntwo\n").run().exits(1);

            assert_has(&outcome.stderr, "cannot write the log");
            assert!(!scene.exists("marker"), "{kind}");
            let log = scene.log();
            let last = log.types().into_iter().rfind(|kind| !kind.starts_with("checkpoint/"));
            assert_eq!(last, Some(*kind));

            scene.script([say("There is room again.")]);
            assert_lacks(&scene.run(&["--continue", "three"]).success().stderr, "torn");
            assert_eq!(scene.model.last_request().user_paragraphs(), ["one", "three"]);
        }
    }
}

#[test]
fn a_full_disk_leaves_the_file_being_edited_whole() {
    for chapter in first_and_last(5) {
        let scene = chapter.scene();
        let content = "old\n".to_string() + &"a line\n".repeat(20_000);
        scene.write("src/big", &content);
        let launch = scene.launch(&[]).yolo().within(SMALL_DISK);

        launch.expect([(edit("src/big", "old", "new"), "too large")]);
        assert!(scene.read("src/big") == content);
        assert_eq!(scene.shell("ls -A src"), "big\n");
    }
}

/// Root can write in a read-only folder, and look in a closed one, unless it gives that up.
pub const OBEYING_MODES: &str = r#"
    [ "$(id -u)" = 0 ] || exec "$@"
    less=-dac_override,-dac_read_search
    exec setpriv --inh-caps=$less --bounding-set=$less "$@""#;

#[test]
fn a_read_only_workspace_opens_and_a_read_only_home_is_a_clear_error() {
    for chapter in first_and_last(5) {
        let scene = chapter.scene();
        scene.write("note", "old");
        scene.shell("chmod a-w . ~");

        let outcome = scene.launch(&["hi"]).within(OBEYING_MODES).run().exits(1);
        assert_has(&outcome.stderr, "cannot write the log");
        assert_has(&outcome.stderr, "--transcript");
        assert!(scene.model.requests().is_empty());

        scene.shell("chmod u+w ~");
        let launch = scene.launch(&[]).yolo().within(OBEYING_MODES);
        launch.expect([(read("note"), "old"), (edit("note", "old", "new"), "Permission denied")]);
        assert_eq!(scene.shell("chmod u+w .; ls -A; cat note"), "note\nold");
    }
}
