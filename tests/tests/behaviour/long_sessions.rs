//! What must hold over many steps, with every mechanism at work.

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
fn a_turn_of_500_steps_in_a_small_window_keeps_its_request_and_its_plan_in_view() {
    const TASK: &str = "Read all the lines, \"one\" at a time.";
    for chapter in first_and_last(11) {
        let scene = with_lines(chapter);
        scene.model.script_for(SUMMARISER, [say(&"Still reading. ".repeat(40)).forever()]);
        scene.script([plan("Reach the last line")]);
        scene.script_calls((1..499).map(|line| read_lines(line, 1 + line % 5)));

        scene.run(&["--context-window", "5000", "--max-steps", "500", TASK]).success();

        let (all, steps) = (scene.model.requests(), scene.model.requests_for(""));
        assert_eq!(steps.len(), 500);
        assert!((20..150).contains(&(all.len() - 500)), "{} summaries", all.len() - 500);
        assert_fit_and_only_compactions_break_the_prefix(&all, 5_000);
        for request in &steps[1..] {
            let texts = [request.user_paragraphs(), request.results()].concat();
            assert_eq!(texts.iter().filter(|text| *text == TASK).count(), 1);
            assert_has(&texts.concat(), "[pending] 1: Reach the last line");
        }
        let last_summary = 1 + all.iter().rposition(|request| request.cue == SUMMARISER).unwrap();
        for number in [1, 250, last_summary, last_summary + 1, all.len()] {
            assert_rebuilt(&scene, number);
        }
    }
}

#[test]
fn random_histories_compact_soundly_at_every_budget() {
    for chapter in first_and_last(10) {
        let (mut refused, mut compacted_twice) = (0, 0);
        for window in (150..=6_000).step_by(150) {
            println!("window and seed {window}");
            let mut random = fastrand::Rng::with_seed(window as u64);
            let (scene, protocol) = (with_lines(chapter), PROTOCOLS[random.usize(..3)]);
            scene
                .model
                .script_for(SUMMARISER, [say(&"So far. ".repeat(random.usize(1..200))).forever()]);
            for turn in 1..=3 {
                let task = format!("Task {turn}.{}", " Please.".repeat(random.usize(..40)));
                scene.script_calls((0..random.usize(1..6)).map(|_| random_step(&mut random)));
                let earlier = scene.model.requests_for("").len();
                let launch = scene.launch(&["--context-window", &window.to_string(), &task]);
                let resume: &[&str] = if turn > 1 { &["--continue"] } else { &[] };
                let outcome = launch.args(resume).protocol(protocol).run();

                for request in &scene.model.requests_for("")[earlier..] {
                    assert!(request.user_paragraphs().contains(&task), "{}", request.body);
                }
                if outcome.code != Some(0) {
                    assert_has(&outcome.exits(1).stderr, "does not fit a window");
                    assert!(window < 4_000, "there was room");
                    refused += 1;
                    break;
                }
                assert_latest_results_are_in_view(&scene);
            }
            let requests = scene.model.requests();
            assert_fit_and_only_compactions_break_the_prefix(&requests, window);
            if !requests.is_empty() {
                assert_rebuilt(&scene, random.usize(1..=requests.len()));
            }
            compacted_twice += usize::from(scene.log().data("compaction/summary").len() > 1);
        }
        assert!(refused > 0 && compacted_twice >= 10, "{refused} and {compacted_twice}");
    }
}

/// One to three calls, most of them small, and a few larger than some windows.
fn random_step(random: &mut fastrand::Rng) -> Reply {
    let most_lines = if random.u8(..8) == 0 { 60 } else { 8 };
    let calls = 0..random.usize(1..=3);
    let step =
        together(calls.map(|_| read_lines(random.usize(1..500), random.usize(1..most_lines))));
    say(&"Next. ".repeat(random.usize(..3))).and(step)
}

/// Whatever was cut, what is left is the end of the history, without a gap.
fn assert_latest_results_are_in_view(scene: &Scene) {
    let log = scene.log();
    let results = log.data("tool/result");
    let logged: Vec<String> =
        results.iter().map(|data| data["text"].as_str().unwrap().into()).collect();
    assert!(logged.ends_with(&scene.model.last_request().results()));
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
