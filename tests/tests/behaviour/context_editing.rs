//! Long and old results give way to references, and `/back` takes a turn out.

use tests::calls::*;
use tests::*;

/// The first saved result that `text` names.
fn reference_in(text: &str) -> String {
    let start = text.find(".harness/results/").expect(text);
    text[start..].split_inclusive(".txt").next().unwrap().into()
}

fn grep_saved(pattern: &'static str) -> Reply {
    computed(move |request| grep(pattern, &reference_in(&request.results()[0])))
}

fn saved_page(offset: u64) -> Reply {
    computed(move |request| {
        call(
            "read",
            json!({ "path": reference_in(&request.results()[0]), "offset": offset, "limit": 2 }),
        )
    })
}

#[test]
fn the_middle_of_a_long_result_can_be_read_and_searched_and_is_redacted() {
    for chapter in from(31) {
        let scene = chapter.scene();
        scene.write(".env", "MY_TOKEN=correct-horse-7\n");
        let command = "seq 250000; printf 'FAILED \\0'; cat .env; seq 250000";

        let results = scene.results([bash(command), grep_saved("FAILED"), saved_page(250_000)]);

        assert!(results[0].len() <= 30_000 && !results[0].contains("FAILED"));
        assert_has(&results[1], ".txt:250001: FAILED");
        assert_has(&results[2], "MY_TOKEN=[redacted");
        assert_eq!(scene.shell("grep -rl correct-horse-7 ~/.config || true"), "");
        assert_eq!(scene.shell("ls -A"), ".env\n");
        scene.assert_logs_rebuild_every_request();
    }
}

#[test]
fn one_long_line_is_not_lost_and_a_flood_says_that_it_is_not_whole() {
    for chapter in from(31) {
        let filler = "head -c 100000 /dev/zero | tr '\\0' x";
        let results = chapter.scene().results([
            bash(&format!("{filler}; printf NEEDLE; {filler}")),
            saved_page(53),
            bash("yes | head -c 9000000"),
        ]);
        assert_has(&results[1], "NEEDLE");
        assert_has(&results[2], "More of its ends");
    }
}

#[test]
fn a_saved_result_cannot_be_changed_and_is_no_way_to_the_logs() {
    for chapter in from(31) {
        let results = chapter.scene().results([
            bash("seq 20000"),
            computed(|request| write(&reference_in(&request.results()[0]), "forged")),
            grep("seq", ".harness/results/../../.."),
            read(".harness/results/../../../../../settings.json"),
        ]);
        results[1..].iter().for_each(|result| assert_has(result, "off limits"));
    }
}

#[test]
fn a_resumed_session_and_a_fork_can_still_read_it() {
    for chapter in from(31) {
        let scene = chapter.scene();
        scene.launch(&["--transcript", "../a.jsonl"]).yolo().results([bash("seq 20000")]);
        for flags in [
            &["--resume", "../a.jsonl"][..],
            &["--fork", "../a.jsonl", "--transcript", "../b.jsonl"],
        ] {
            let results = scene.launch(flags).results([saved_page(10_000)]);
            assert_has(results.last().unwrap(), "10000\t10000");
        }
    }
}

/// Reads 30 files of 3 KB in a window that holds about a dozen, and then the first result again.
fn many_reads(chapter: &'static Chapter, protocol: Protocol) -> Scene {
    let scene = chapter.scene();
    for number in 0..30 {
        scene.write(&format!("f{number}"), format!("a line of file {number}\n").repeat(150));
    }
    let reads = (0..30).map(|number| read(&format!("f{number}")).thinking("Next."));
    scene
        .launch(&["--context-window", "20000"])
        .protocol(protocol)
        .results(reads.chain([saved_page(1)]));
    scene
}

#[test]
fn old_results_are_cleared_in_batches_before_any_summary_and_can_be_read_again() {
    for chapter in from(31) {
        for protocol in PROTOCOLS {
            let scene = many_reads(chapter, protocol);

            let (log, requests) = (scene.log(), scene.model.requests());
            let clearings = log.data("context/clear").len();
            assert!((1..=3).contains(&clearings) && log.data("compaction/start").is_empty());
            let breaks = requests.windows(2).filter(|pair| !pair[1].extends(&pair[0]));
            assert_eq!(breaks.count(), clearings);
            for request in &requests[1..] {
                assert_has(&request.last_result(), "a line of file");
            }
            assert_has(&scene.model.last_request().last_result(), "a line of file 0");
            if protocol == Protocol::Messages {
                scene.assert_logs_rebuild_every_request();
            }
        }
    }
}

#[test]
fn when_clearing_would_not_be_enough_a_summary_comes_instead() {
    for chapter in from(31) {
        let scene = chapter.scene();
        scene.write("a", "a line\n".repeat(80));
        scene.model.script_for(SUMMARISER, [say("Talked.").forever()]);
        let steps = (0..20).map(|number| {
            say(&"words ".repeat(600))
                .and(call("read", json!({ "path": "a", "limit": 80 + number })))
        });
        scene.launch(&["--context-window", "20000"]).results(steps);
        assert!(scene.log().data("context/clear").is_empty());
        assert!(!scene.log().data("compaction/summary").is_empty());
    }
}

#[test]
fn back_takes_turns_out_of_the_context_and_never_out_of_the_log() {
    for chapter in from(31) {
        let scene = chapter.scene();
        scene.script([say("A."), glob("*"), say("B."), say("C."), say("D."), say("E.")]);

        let input = "/back\nOne.\nTwo.\nThree.\n/back\n/back\nFour.\n";
        assert_has(&scene.launch(&[]).input(input).run().success().stdout, "no turn to take back");
        scene.model.script_for(SUMMARISER, [say("Counted.")]);
        let outcome =
            scene.launch(&["--continue"]).input("Five.\n/compact\n/back\n").run().success();

        let sent = scene.model.requests_for("").pop().unwrap();
        assert_eq!(
            (sent.user_texts(), sent.results().len()),
            (["One.", "Four.", "Five."].map(String::from).into(), 0)
        );
        assert_lacks(&scene.model.requests_for(SUMMARISER)[0].body, "Two.");
        assert_has(&outcome.stderr, "part of a summary");
        assert_eq!(scene.log().data("user/message").len(), 5);
        scene.assert_logs_rebuild_every_request();
    }
}

#[test]
fn back_offers_to_rewind_and_a_file_that_stays_must_be_read_again() {
    for chapter in from(31) {
        for (answer, content, result) in [("y", "old\n", "Wrote"), ("n", "new\n", "saw only part")]
        {
            let scene = chapter.scene();
            scene.write("a", "old\n");
            scene.script([edit("a", "old", "new"), say("Changed.")]);
            let mut live = scene.launch(&[]).yolo().plain().terminal();
            live.type_line("Change it.");
            live.wait_for("[natural-stop");
            live.type_line("/back");
            live.wait_for("files too?");
            live.type_line(answer);
            live.wait_for("Took back");
            live.finish().success();
            assert_eq!(scene.read("a"), content);

            let calls = (answer == "y").then(|| read("a")).into_iter().chain([write("a", "mine")]);
            let results = scene.launch(&["--continue"]).yolo().results(calls);
            assert_has(results.last().unwrap(), result);
            assert_lacks(&scene.model.last_request().body, "Change it.");
        }
    }
}

#[test]
fn an_edit_of_the_context_is_marked_so_that_no_earlier_chapter_skips_it() {
    for chapter in only(31) {
        let scene = chapter.scene();
        scene.script([say("A.")]);
        scene.launch(&[]).input("One.\n/back\n").run().success();
        assert!(
            scene
                .log()
                .events
                .iter()
                .any(|event| event["type"] == "context/back" && event["required"] == true)
        );
    }
}

#[test]
fn a_second_back_leaves_alone_the_files_that_the_first_kept() {
    for chapter in from(31) {
        let scene = chapter.scene();
        scene.write("a", "old\n");
        scene.script([say("An answer."), edit("a", "old", "new"), say("Changed.")]);
        let input = "A question.\nChange it.\n/back\n/back\n";
        let shown = scene.launch(&[]).yolo().input(input).run().success().stdout;
        assert_eq!(shown.matches("Took back").count(), 2);
        assert_eq!(shown.matches("/rewind 1 undoes them").count(), 1);
    }
}
