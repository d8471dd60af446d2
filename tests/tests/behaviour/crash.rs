//! A session that stopped at any moment goes on, and nothing is run again.

use std::{fs, thread};

use tests::calls::*;
use tests::*;

#[test]
fn calls_left_open_by_a_kill_are_answered_once_and_never_run() {
    for chapter in from(5) {
        let scene = chapter.scene();
        let tether = scene.tether("tether");
        let slow = bash(&format!("echo ran >> runs; {}", tether.around("sleep 300")));
        scene.script([together([read("missing"), slow, bash("touch marker")])]);
        let live = scene.launch(&["go"]).yolo().spawn();
        tether.wait_until_started();
        live.signal(Signal::KILL);
        live.wait();
        tether.wait_until_gone();

        scene.script([say("Hello.").forever()]);
        for _ in 0..2 {
            scene.run(&["--yolo", "--continue", "hi"]).success();
        }
        let results = scene.model.last_request().results();
        assert_eq!(results.len(), 3);
        assert_has(&results[1], "outcome is unknown");
        assert_has(&results[2], "never started");
        assert_eq!((scene.read("runs").as_str(), scene.exists("marker")), ("ran\n", false));
        if chapter.number >= 6 {
            assert_eq!(scene.log().turn_ends(), ["interrupted", "natural-stop", "natural-stop"]);
        }
        assert_each_extends_the_last(&scene.model.requests());
    }
}

#[test]
fn a_log_cut_around_any_line_end_resumes_twice() {
    for chapter in first_and_last(5) {
        let log = real_log(chapter);
        let ends = (0..log.len()).filter(|position| log[*position] == b'\n');
        // Short of the last brace, short of the newline, whole, and a byte into the next line.
        let cuts = ends.flat_map(|end| end - 1..=end + 2);
        let cuts: Vec<usize> = cuts.filter(|cut| every_cut(&log).contains(cut)).collect();
        resume_twice_at(chapter, &log, &cuts);
    }
}

#[test]
#[ignore = "thousands of runs; CI has it"]
fn a_log_cut_at_any_byte_resumes_twice() {
    for chapter in first_and_last(5) {
        let log = real_log(chapter);
        resume_twice_at(chapter, &log, &every_cut(&log).collect::<Vec<_>>());
    }
}

/// A turn with two calls. The header's prompt and tools, most of the file, are emptied: a cut in
/// them is like any other, and there would be thousands more.
fn real_log(chapter: &'static Chapter) -> Vec<u8> {
    let scene = chapter.scene();
    scene.write("a", "你好");
    scene.result(together([read("a"), write("marker", "")]));
    let mut text = String::new();
    for line in fs::read_to_string(scene.log().path).unwrap().lines() {
        let mut event: Value = serde_json::from_str(line).unwrap();
        if event["type"] == "request/header" {
            (event["data"]["system"], event["data"]["tools"]) = (json!(""), json!([]));
            text += &format!("{event}\n");
        } else {
            text += &format!("{line}\n");
        }
    }
    text.into()
}

fn every_cut(log: &[u8]) -> std::ops::RangeInclusive<usize> {
    log.iter().position(|byte| *byte == b'\n').unwrap()..=log.len()
}

fn resume_twice_at(chapter: &'static Chapter, log: &[u8], cuts: &[usize]) {
    thread::scope(|threads| {
        for cuts in cuts.chunks(cuts.len().div_ceil(4)) {
            threads.spawn(move || cuts.iter().for_each(|cut| resume_twice(chapter, log, *cut)));
        }
    });
}

/// The strict server judges both histories.
fn resume_twice(chapter: &'static Chapter, log: &[u8], cut: usize) {
    let scene = chapter.scene();
    let place = format!("cut at byte {cut} of\n{}", String::from_utf8_lossy(log));
    scene.write("log", &log[..cut]);
    scene.script([say("One."), say("Two.")]);
    // A line that lacks only its newline is whole.
    let whole = log[..log.len().min(cut + 1)].iter().rposition(|byte| *byte == b'\n').unwrap() + 1;
    for (task, is_torn) in [("first", whole < cut), ("second", false)] {
        let launch = scene.launch(&["--resume", "log", task]).yolo();
        let outcome = launch.protocol(PROTOCOLS[cut % 3]).run();
        assert_eq!(outcome.code, Some(0), "{outcome}\n{place}");
        assert_eq!(outcome.stderr.contains("is torn"), is_torn, "{outcome}\n{place}");
    }
    assert!(scene.read("log").as_bytes().starts_with(&log[..whole]), "{place}");
    assert!(!scene.exists("marker"), "{place}");
    assert_each_extends_the_last(&scene.model.requests());
    let mended = Log::read(&scene.path("log"));
    for (start, end) in [("turn/start", "turn/end"), ("step/start", "step/end")] {
        let pairs = mended.types_of(&[start, end]);
        assert!(pairs.chunks(2).all(|pair| pair == [start, end]), "{place}");
    }
}
