//! Commands that run in the background.

use tests::calls::*;
use tests::*;

pub fn job_output(id: u64) -> Reply {
    call("job_output", json!({ "id": id }))
}

fn job_stop(id: u64) -> Reply {
    call("job_stop", json!({ "id": id }))
}

/// What the harness has told the model of its jobs.
fn notices(request: &Request) -> Vec<String> {
    request.user_paragraphs().into_iter().filter(|text| text.starts_with("Job ")).collect()
}

/// Runs `command` as a job that ends after the turn, and has the model read it when woken.
fn wake_by(scene: &Scene, command: &str) -> Outcome {
    let latch = scene.latch("latch");
    let job = background(&format!("{}; {command}", latch.command()));
    scene.script([job, say("Waiting."), job_output(1), say("It ended."), say("Bye.")]);
    let mut live = scene.launch(&[]).yolo().env("MY_TOKEN", "not-a-real-token").spawn();
    live.type_line("go");
    live.wait_for("[natural-stop");
    latch.release();
    live.wait_for("It ended.");
    live.type_line("thanks");
    live.finish().success()
}

/// A conversation that is idle, but for a job that has a child of its own.
fn idle_with_a_job(scene: &Scene, start: impl Fn(Launch) -> Live) -> (Live, Tether) {
    let tether = scene.tether("tether");
    scene.script([background(&tether.around("sleep 300 & sleep 300")), say("Started.")]);
    let mut live = start(scene.launch(&[]).yolo());
    live.type_line("go");
    live.wait_for("[natural-stop");
    tether.wait_until_started();
    (live, tether)
}

#[test]
fn the_end_of_a_job_wakes_an_idle_conversation_and_is_told_once() {
    for chapter in from(12) {
        let scene = chapter.scene();

        let outcome = wake_by(&scene, "cat; echo built; echo warned >&2; exit 7");

        let told = notices(&scene.model.last_request());
        assert_eq!(told.len(), 1);
        assert_has(&told[0], "ended: exit code 7\nbuilt\nwarned");
        assert_eq!(outcome.stdout.matches("ended: exit code 7").count(), 1, "{outcome}");
        let log = scene.log();
        assert_eq!(log.data("job/end"), [&json!({ "id": 1, "outcome": "exit code 7" })]);
        assert_eq!(log.data("turn/start").len(), 3);
    }
}

#[test]
fn a_job_that_ends_in_mid_turn_is_told_at_the_next_step() {
    for chapter in from(12) {
        let scene = chapter.scene();
        let poll = |request: &Request| match notices(request).len() {
            0 => job_output(1),
            _ => say("It ended."),
        };
        scene.script([background("echo built"), computed(poll).forever()]);

        scene.launch(&["--max-steps", "1000", "go"]).yolo().run().success();

        assert_eq!(notices(&scene.model.last_request()).len(), 1);
        assert_eq!(scene.log().data("turn/start").len(), 1);
    }
}

#[test]
fn a_running_job_is_read_without_waiting_and_stopped_with_its_children() {
    for chapter in from(12) {
        let scene = chapter.scene();
        let tether = scene.tether("tether");
        let watch = |request: &Request| match request.last_result() {
            result if result.contains("stopped") => say("Stopped it."),
            result if result.contains("listening") => job_stop(1),
            _ => job_output(1),
        };
        let server = background(&tether.around("sleep 300 & echo listening; wait"));
        scene.script([server, computed(watch).forever()]);

        let mut live = scene.launch(&["--max-steps", "1000"]).yolo().spawn();
        live.type_line("go");
        live.wait_for("[natural-stop");
        tether.wait_until_gone();
        live.finish().success();

        let last = scene.model.last_request();
        assert!(last.results().contains(&"[job 1: still running]\nlistening\n".into()));
        assert_eq!(notices(&last).len(), 1);
        assert_eq!(scene.log().data("turn/start").len(), 1);
    }
}

#[test]
fn jobs_are_capped_and_a_wrong_id_is_explained() {
    for chapter in from(12) {
        let scene = chapter.scene();
        let start = |number: u32| background(&format!("sleep 300 # {number}"));
        let eight = (1..=8).map(|number| (start(number), "Started job"));

        scene.expect(eight.chain([
            (background("touch marker"), "8 jobs are running: Job 1 (`sleep 300 # 1`), Job 2"),
            (job_stop(3), "[job 3: stopped]"),
            (job_stop(3), "[job 3: stopped]"),
            (start(9), "Started job 9"),
            (job_output(10), "There is no job 10"),
            (job_stop(u64::MAX), "must be at most"),
        ]));

        assert!(!scene.exists("marker"));
        assert_eq!(scene.log().data("job/end").len(), 9);
    }
}

#[test]
fn a_flood_of_output_is_drained_and_only_its_ends_are_kept() {
    for chapter in first_and_last(12) {
        let scene = chapter.scene();

        wake_by(&scene, "echo first; yes 你好 | head -c 50000001; echo last");

        let last = scene.model.last_request();
        for (text, limit) in [(last.user_texts().remove(1), 2_200), (last.last_result(), 30_000)] {
            assert!(text.len() <= limit, "{} bytes", text.len());
            for part in ["exit code 0", "\nfirst\n", "[... 499", "last"] {
                assert_has(&text, part);
            }
        }
    }
}

#[test]
fn a_job_is_not_given_secrets_and_its_output_is_redacted() {
    for chapter in from(12) {
        let scene = chapter.scene();
        scene.write("note.txt", "not-a-real-token");

        let outcome = wake_by(&scene, "echo \"[$MY_TOKEN]\"; cat note.txt");

        let last = scene.model.last_request();
        assert_has(&notices(&last)[0], "[]\n[redacted MY_TOKEN]");
        assert_lacks(&format!("{outcome}{}{:?}", last.body, scene.log().events), "not-a-real");
    }
}

#[test]
fn a_job_needs_the_permission_that_bash_needs() {
    for chapter in from(12) {
        let scene = chapter.scene();
        scene.launch(&["--allow", "bash:sleep"]).expect([
            (background("sleep 300"), "Started job 1"),
            (background("touch marker"), "Denied"),
            (background("sleep 0; touch marker"), "Denied"),
        ]);
        scene.launch(&["--plan"]).expect([(background("touch marker"), "plan mode")]);
        assert!(!scene.exists("marker"));
    }
}

#[test]
fn ctrl_c_in_a_turn_leaves_a_job_running() {
    for chapter in first_and_last(12) {
        let (scene, gate) = (chapter.scene(), Gate::new());
        let (mut terminal, _) = idle_with_a_job(&scene, |launch| launch.terminal());
        scene.script([say("Slowly").held(&gate), job_output(1), say("Checked.")]);

        terminal.type_line("talk");
        terminal.wait_for("Slowly");
        terminal.ctrl_c();
        terminal.wait_for("[cancelled");
        terminal.wait_for("> ");
        terminal.type_line("check");
        terminal.wait_for("Checked.");
        terminal.finish().success();
        gate.open();

        assert_has(&scene.model.last_request().last_result(), "still running");
    }
}

#[test]
fn leaving_stops_a_job_and_tells_the_person_now_and_the_model_on_resume() {
    let ways: [fn(&mut Live); 3] = [|_| {}, |live| live.type_line("/exit"), Live::ctrl_c];
    for chapter in from(12) {
        for leave in ways {
            let scene = chapter.scene();
            let (mut live, tether) = idle_with_a_job(&scene, |launch| launch.spawn());
            leave(&mut live);
            let outcome = live.finish();
            tether.wait_until_gone();
            scene.script([say("ok")]);
            scene.run(&["--continue", "again"]).success();

            assert_has(&outcome.stderr, "was still running, and is stopped");
            let told = notices(&scene.model.last_request());
            assert!(told.len() == 1 && told[0].contains("stopped"), "{told:?}");
        }
    }
}

#[test]
fn a_one_shot_run_stops_its_job_however_the_turn_ends() {
    for chapter in from(12) {
        for (ending, status) in
            [(say("ok"), 0), (http_error(400, "no"), 1), (say("o").cut_off(), 3)]
        {
            let (scene, gate) = (chapter.scene(), Gate::new());
            let tether = scene.tether("tether");
            scene.script([background(&tether.around("sleep 300")), read("a").held(&gate), ending]);

            let live = scene.launch(&["go"]).yolo().spawn();
            tether.wait_until_started();
            gate.open();

            assert_has(&live.wait().exits(status).stderr, "was still running, and is stopped");
            tether.wait_until_gone();
        }
    }
}

#[test]
fn a_job_dies_with_a_killed_harness_and_a_resumed_session_says_so_once() {
    for chapter in from(12) {
        for signal in [Signal::TERM, Signal::HUP, Signal::KILL] {
            let scene = chapter.scene();
            let (live, tether) = idle_with_a_job(&scene, |launch| launch.spawn());
            live.signal(signal);
            live.wait();
            tether.wait_until_gone();
            scene.script([say("ok"), job_output(1).and(background("sleep 300")), say("ok")]);

            let resumed = scene.run(&["--continue", "again"]).success();
            scene.launch(&["--continue", "and again"]).yolo().run().success();

            assert_has(&resumed.stdout, "is no longer running");
            let last = scene.model.last_request();
            assert_eq!(notices(&last).len(), 1);
            assert_has(&last.results()[1], "There is no job 1");
            assert_has(&last.results()[2], "Started job 2");
        }
    }
}

#[test]
fn a_job_does_not_outlive_a_closed_pipe() {
    for chapter in first_and_last(12) {
        let (scene, gate) = (chapter.scene(), Gate::new());
        let (tether, reader) = (scene.tether("tether"), scene.tether("reader"));
        let latch = scene.latch("latch");
        scene.script([background(&tether.around("sleep 300")), read("a").held(&gate)]);
        // The reader lets go of the pipe before its tether.
        let reading = format!("{}; exec <&-; {}", latch.command(), reader.around(":"));

        let live = scene.launch(&["go"]).yolo().read_by(&reading).spawn();
        tether.wait_until_started();
        gate.wait_for(1);
        latch.release();
        reader.wait_until_gone();
        gate.open();
        live.wait();

        tether.wait_until_gone();
        assert_eq!(scene.log().data("turn/end")[0]["reason"], "interrupted");
    }
}

#[test]
fn at_a_terminal_a_notice_starts_below_the_prompt() {
    for chapter in first_and_last(12) {
        let scene = chapter.scene();
        let latch = scene.latch("latch");
        scene.script([background(&latch.command()), say("Waiting."), say("It ended.")]);

        let mut terminal = scene.launch(&[]).yolo().plain().env("NO_COLOR", "1").terminal();
        terminal.type_line("go");
        terminal.wait_for("[natural-stop");
        terminal.wait_for("> ");
        latch.release();

        assert_eq!(terminal.wait_for("[job]"), "\r\n[job]");
        terminal.wait_for("It ended.");
        terminal.finish().success();
    }
}

#[test]
fn a_run_with_a_task_tells_the_model_that_ending_its_turn_stops_the_job() {
    for chapter in first_and_last(12) {
        chapter.scene().expect([(background("sleep 300"), "stopped if you end your turn")]);
    }
}

#[test]
fn a_wait_ends_with_the_job_or_the_time_and_the_notice_still_comes_once() {
    for chapter in first_and_last(12) {
        let scene = chapter.scene();
        let jobs = [background("sleep 300"), background("sleep 0.2; echo built; exit 7")];
        let waits = [wait_for_job(2, 600), wait_for_job(1, 1), wait_for_job(1, 601)];

        let results = scene.results([together(jobs), together(waits)]);

        assert_eq!(results[2..4], ["[job 2: exit code 7]\nbuilt\n", "[job 1: still running]\n"]);
        assert_has(&results[4], "600");
        assert_eq!(notices(&scene.model.last_request()).len(), 1);
    }
}

#[test]
fn ctrl_c_or_a_typed_line_ends_a_wait_and_not_the_job() {
    for chapter in first_and_last(12) {
        let scene = chapter.scene();
        let (mut terminal, _) = idle_with_a_job(&scene, |launch| launch.terminal());
        scene.script([wait_for_job(1, 600), wait_for_job(1, 600), say("Stopped waiting.")]);

        terminal.type_line("wait");
        terminal.wait_for("job_output");
        terminal.ctrl_c();
        terminal.wait_for("[cancelled");
        terminal.wait_for("> ");
        terminal.type_line("wait again");
        terminal.wait_for("job_output");
        terminal.type_line("never mind");
        terminal.wait_for("Stopped waiting.");
        terminal.finish().success();

        assert_has(&scene.model.last_request().last_result(), "still running");
    }
}

#[test]
fn jobs_wake_ten_turns_in_a_row_and_then_wait_for_the_person() {
    for chapter in first_and_last(12) {
        let scene = chapter.scene();
        // Each turn has one step, whose job has ended by then, so its notice would start the next.
        let turn = |id| background("true").and(wait_for_job(id, 600));
        scene.script((1..=22).map(turn));
        let mut terminal = scene.launch(&["--max-steps", "1"]).yolo().terminal();

        for line in ["go", "go on"] {
            terminal.type_line(line);
            terminal.wait_for("10 turns in a row");
        }
        terminal.finish().success();

        assert_eq!(scene.model.requests().len(), 22);
        assert_eq!(notices(&scene.model.last_request()).len(), 21);
    }
}

#[test]
fn past_32_jobs_the_oldest_finished_one_is_forgotten() {
    for chapter in first_and_last(12) {
        let run = |id| background("true").and(wait_for_job(id, 600));
        let calls = [together((1..=33).map(run)), job_output(1).and(job_output(2))];
        let results = chapter.scene().results(calls);
        assert_has(&results[66], "There is no job 1");
        assert_has(&results[67], "exit code 0");
    }
}
