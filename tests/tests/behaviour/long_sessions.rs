//! What must hold over many steps, with every mechanism at work.

use std::collections::HashSet;

use tests::calls::*;
use tests::*;

/// Reads lines of `lines.txt`. No two calls with different `offset`s are alike.
fn read_lines(offset: usize, limit: usize) -> Reply {
    call("read", json!({ "path": "lines.txt", "offset": offset, "limit": limit }))
}

fn with_lines(chapter: &'static Chapter) -> Scene {
    let scene = chapter.scene();
    scene.write("lines.txt", format!("{}\n", "\"é\" and\tso on ".repeat(12)).repeat(600));
    scene
}

/// The first law for one request, where rebuilding them all would take too long.
#[track_caller]
fn assert_rebuilt(scene: &Scene, number: usize) {
    let log = scene.log_paths().remove(0);
    let flags = ["--replay", log.to_str().unwrap(), "--request", &number.to_string()];
    let rebuilt = scene.run(&flags).success().stdout;
    assert_eq!(rebuilt.trim_end(), scene.model.wait_for_request(number).body);
}

/// The tests' server counts four bytes to a token, and refuses a call parted from its result.
#[track_caller]
fn assert_fit_and_only_compactions_break_the_prefix(requests: &[Request], window: usize) {
    assert!(requests.iter().all(|request| request.body.len() / 4 <= window));
    for run in requests.split(|request| request.cue == SUMMARISER).filter(|run| run.len() > 1) {
        assert_each_extends_the_last(run);
    }
}

#[test]
fn a_turn_of_120_steps_in_a_small_window_keeps_its_request_and_its_plan_in_view() {
    const TASK: &str = "Read all the lines, \"one\" at a time.";
    for chapter in first_and_last(11) {
        let scene = with_lines(chapter);
        scene.model.script_for(SUMMARISER, [say(&"Still reading. ".repeat(40)).forever()]);
        scene.script([plan("Reach the last line")]);
        scene.script_calls((1..119).map(|line| read_lines(line, 1 + line % 5)));

        scene.run(&["--context-window", "6000", "--max-steps", "120", TASK]).success();

        let (all, steps) = (scene.model.requests(), scene.model.requests_for(""));
        assert_eq!(steps.len(), 120);
        assert!((4..40).contains(&(all.len() - 120)), "{} summaries", all.len() - 120);
        assert_fit_and_only_compactions_break_the_prefix(&all, 6_000);
        for request in &steps[1..] {
            let texts = [request.user_paragraphs(), request.results()].concat();
            assert_eq!(texts.iter().filter(|text| *text == TASK).count(), 1);
            assert_has(&texts.concat(), "[pending] 1: Reach the last line");
        }
        let last_summary = 1 + all.iter().rposition(|request| request.cue == SUMMARISER).unwrap();
        for number in [1, 60, last_summary, last_summary + 1, all.len()] {
            assert_rebuilt(&scene, number);
        }
    }
}

#[test]
fn whatever_the_sizes_requests_fit_summaries_make_room_and_no_word_is_skipped() {
    for chapter in first_and_last(10) {
        let (mut too_long, mut summaries) = (0, 0);
        for seed in 0..15 {
            let mut random = fastrand::Rng::with_seed(seed);
            let window = [4_000, 5_000, 8_000, 12_000, 24_000][seed as usize % 5];
            println!("seed {seed}, window {window}");
            let scene = random_project(chapter, &mut random, window);
            let tasks: Vec<String> =
                (0..4).map(|turn| words(turn, size(&mut random, window))).collect();
            let steps = (0..24).map(|_| random_step(&mut random, window));
            scene.script(steps.chain([say("Done.").forever()]));

            let launch = scene.launch(&["--context-window", &window.to_string()]).summarising();
            let input = tasks.join("\n") + "\n/compact\n";
            let outcome =
                launch.protocol(PROTOCOLS[seed as usize % 3]).input(input).run().success();

            let (log, requests) = (scene.log(), scene.model.requests());
            assert_fit_and_only_compactions_break_the_prefix(&requests, window);
            let failed = log.turn_ends().iter().filter(|end| **end != "natural-stop").count();
            assert_eq!(
                failed,
                outcome.stderr.matches("does not fit a window").count(),
                "{}",
                outcome.stderr
            );
            assert_each_summary_makes_room(&log, window);
            let asked = scene.model.requests_for(SUMMARISER);
            let texts: Vec<String> = asked.iter().flat_map(Request::user_texts).collect();
            let read: HashSet<&str> =
                texts.iter().flat_map(|text| text.split_whitespace()).collect();
            for word in tasks.iter().flat_map(|task| task.split_whitespace()) {
                assert!(read.contains(word), "the summariser never saw {word}");
            }
            assert_rebuilt(&scene, random.usize(1..=requests.len()));
            too_long += failed;
            summaries += log.data("compaction/summary").len() - 1;
        }
        assert!((1..20).contains(&too_long) && summaries >= 15, "{too_long} and {summaries}");
    }
}

/// A number of bytes: mostly small, often a good part of the window, and now and then over it.
fn size(random: &mut fastrand::Rng, window: usize) -> usize {
    let most = [window / 20, window / 4, window / 2, window, window * 6][random.usize(..5)];
    random.usize(20..most)
}

/// About `bytes` bytes of words, no two alike.
fn words(turn: usize, bytes: usize) -> String {
    (0..bytes / 10).map(|word| format!("t{turn}w{word:06} ")).collect()
}

fn random_project(chapter: &'static Chapter, random: &mut fastrand::Rng, window: usize) -> Scene {
    let scene = with_lines(chapter);
    scene.write("AGENTS.md", words(9, size(random, window)));
    for number in 0..[1, 5, 150][random.usize(..3)] {
        scene.write_skill(&format!("skill{number}"), &"A rule.\n".repeat(size(random, window) / 8));
    }
    let summary = "So far. ".repeat(size(random, window) / 8);
    scene.model.script_for(SUMMARISER, [say(&summary).forever()]);
    scene
}

fn random_step(random: &mut fastrand::Rng, window: usize) -> Reply {
    let reply = match random.u8(..6) {
        0 => say("Done."),
        1 => call("skill", json!({ "name": "skill0", "offset": random.usize(..20) })),
        _ => together(
            (0..random.usize(1..=3)).map(|_| read_lines(random.usize(1..500), random.usize(1..60))),
        ),
    };
    reply.thinking(&"hm ".repeat(size(random, window) / 12))
}

/// The next request is under the trigger, unless without the summary it would not have fitted.
fn assert_each_summary_makes_room(log: &Log, window: usize) {
    let (mut unsummarised, mut is_new) = (0, false);
    for pair in log.events.windows(2) {
        let data = &pair[1]["data"];
        match pair[1]["type"].as_str().unwrap() {
            "user/message" | "assistant/message" | "tool/result" => {
                unsummarised += pair[1].to_string().len();
            }
            "compaction/summary" => is_new = true,
            "request/start" if pair[0]["type"] != "compaction/start" => {
                let bytes = data["bytes"].as_u64().unwrap() as usize;
                let is_worth_it = bytes < window * 3 || unsummarised >= window * 4;
                assert!(!is_new || is_worth_it, "from {unsummarised} bytes to {bytes}");
                (unsummarised, is_new) = (bytes, false);
            }
            _ => {}
        }
    }
}

#[test]
fn each_request_extends_the_last_across_turns_skills_tasks_children_jobs_and_a_resume() {
    for chapter in from(12) {
        let scene = chapter.scene();
        let protocol = PROTOCOLS[chapter.number as usize % PROTOCOLS.len()];
        let latch = scene.latch("latch");
        scene.write("AGENTS.md", "Use tabs.");
        scene.write_skill("release", "Tag first.");
        scene.model.script_for(EXPLORER, [say("Nothing.")]);
        scene.script([
            together([skill("release"), plan("Tag"), background(&latch.command())]).thinking("hm"),
            say("Waiting."),
            together([plan("Push"), spawn_agent("explorer", "Look."), background("sleep 300")]),
            say("Pushed."),
            say("Resumed."),
        ]);

        let mut live = scene.launch(&[]).yolo().protocol(protocol).spawn();
        live.type_line("go");
        live.wait_for("[natural-stop");
        latch.release();
        live.wait_for("Pushed.");
        live.finish().success();
        scene.launch(&["--continue", "again"]).yolo().protocol(protocol).run().success();

        assert_each_extends_the_last(&scene.model.requests_for(""));
        assert_eq!(scene.log().data("request/header").len(), 1);
        scene.assert_logs_rebuild_every_request();
    }
}

#[test]
fn a_log_of_jobs_children_and_compactions_resumes_from_every_line() {
    for chapter in first_and_last(12) {
        let scene = chapter.scene();
        scene.model.script_for(EXPLORER, [say("Nothing.")]);
        scene.model.script_for(SUMMARISER, [say("Busy.").forever()]);
        let start = [plan("Tag it"), background("sleep 300"), spawn_agent("explorer", "Look.")];
        scene.results([together(start), overflow(), read("a"), overflow()]);
        let log = std::fs::read_to_string(scene.log().path).unwrap();
        let lines: Vec<&str> = log.split_inclusive('\n').collect();
        scene.script([say("ok").forever()]);

        for count in 1..=lines.len() {
            let survived = lines[..count].concat();
            scene.write("cut.jsonl", &survived);
            scene.run(&["--resume", "cut.jsonl", "Go on."]).success();

            let mended = Log::read(&scene.path("cut.jsonl"));
            for kind in ["turn", "step", "compaction", "job"] {
                let count_of = |side| mended.data(&format!("{kind}/{side}")).len();
                assert_eq!(count_of("start"), count_of("end"), "{kind}, after line {count}");
            }
            if survived.contains("task/write") {
                assert_has(&scene.model.last_request().body, "Tag it");
            }
        }
    }
}
