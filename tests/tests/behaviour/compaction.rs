//! A summary stands in for old steps when the window fills.

use tests::calls::*;
use tests::*;

/// Has the provider count 80% of the default window, so that the next step compacts.
fn filling(reply: Reply) -> Reply {
    reply.usage(102_400, 0, 1)
}

/// A session of one finished turn, whose second request held `an old detail`.
fn with_history(chapter: &'static Chapter, last_reply: Reply) -> Scene {
    let scene = chapter.scene();
    scene.write("old.txt", "an old detail");
    scene.script([read("old.txt"), last_reply]);
    scene.run(&["Task A."]).success();
    scene
}

#[test]
fn the_providers_count_starts_a_compaction_at_three_quarters_of_the_window() {
    for chapter in from(10) {
        for (tokens, summaries) in [(94_000, 0), (96_000, 1)] {
            let scene = with_history(chapter, say("A is done.").usage(tokens, 90_000, 1));
            scene.model.script_for(SUMMARISER, [say("Did A.")]);
            scene.script([say("ok").usage(64_100, 0, 1)]);

            let outcome = scene.run(&["--continue", "Task B."]).success();

            assert_eq!(scene.model.requests_for(SUMMARISER).len(), summaries);
            assert_has(&outcome.stdout, "window 50% full");
        }
    }
}

#[test]
fn compact_shadows_what_the_model_sees_and_each_summary_absorbs_the_last() {
    for chapter in from(10) {
        let scene = with_history(chapter, say("A is done."));
        let before = scene.log().events;
        scene.model.script_for(SUMMARISER, [say("Did A."), say("Did both.")]);
        scene.script([say("B is done."), say("ok")]);

        let input = "/compact\n/compact\nTask B.\n/compact\nTask C.\n";
        let outcome = scene.launch(&["--continue"]).input(input).run().success();

        assert_has(&outcome.stdout, "There is nothing to compact.");
        let asked = scene.model.requests_for(SUMMARISER);
        for topic in ["decisions", "open questions", "files that changed", "verified"] {
            assert_has(&asked[0].system, topic);
        }
        assert!(asked[0].tools.is_empty());
        assert_has(&asked[0].body, "an old detail");
        assert_has(&asked[1].body, "Did A.");
        assert_lacks(&asked[1].body, "an old detail");
        let last = scene.model.last_request();
        assert_eq!(last.user_paragraphs()[1..], ["Did both.", "Task C."]);
        assert_lacks(&last.body, "B is done.");
        assert!(scene.log().events.starts_with(&before));
        scene.assert_logs_rebuild_every_request();
    }
}

#[test]
fn the_live_request_stays_word_for_word_and_a_finished_one_does_not() {
    for chapter in from(10) {
        let scene = with_history(chapter, say("A is done."));
        let task = "Task B:\n  keep \"this\" exactly, café.";
        scene.model.script_for(SUMMARISER, [say("Busy.").forever()]);
        scene.script([read("b1"), overflow(), read("b2"), overflow(), say("B is done.")]);

        scene.run(&["--continue", task]).success();

        let last = scene.model.last_request();
        assert_eq!(last.user_paragraphs()[1..], ["Busy.", task]);
        assert_lacks(&last.body, "Task A.");
    }
}

#[test]
fn results_that_fit_are_read_before_they_are_summarised() {
    for chapter in from(10) {
        let scene = chapter.scene();
        scene.write("a", "first detail");
        scene.write("b", "second detail");
        scene.model.script_for(SUMMARISER, [say("Read a.").forever()]);

        scene.results([filling(read("a")), filling(read("b"))]);

        let sent = scene.model.requests_for("");
        assert_has(&sent[1].last_result(), "first detail");
        assert_has(&sent[2].last_result(), "second detail");
        assert_lacks(&sent[2].body, "first detail");
    }
}

#[test]
fn a_compaction_drops_signed_reasoning_from_before_it_and_keeps_what_comes_after() {
    for chapter in from(10) {
        for protocol in [Protocol::Messages, Protocol::Responses] {
            let scene = chapter.scene();
            scene.model.script_for(SUMMARISER, [say("Read a.")]);
            let (early, late) = (read("b").thinking("early"), read("c").thinking("late"));

            scene.launch(&[]).protocol(protocol).results([read("a"), filling(early), late]);

            let sent = scene.model.requests_for("");
            let field =
                if protocol == Protocol::Messages { "signature" } else { "encrypted_content" };
            let signed = |request: &Request| request.body.matches(&format!("\"{field}\":")).count();
            assert_eq!((sent[2].results().len(), signed(&sent[2]), signed(&sent[3])), (1, 0, 1));
            assert_each_extends_the_last(&sent[2..]);
            scene.assert_logs_rebuild_every_request();
        }
    }
}

#[test]
fn a_failed_summary_loses_nothing_and_is_not_tried_at_every_step() {
    for chapter in first_and_last(10) {
        for failure in
            [http_error(400, "not today"), read("a call, and no text"), say("Did").cut_off()]
        {
            let scene = with_history(chapter, filling(say("A is done.")));
            scene.model.script_for(SUMMARISER, [failure.forever()]);
            scene.script_calls(["b", "c", "d"].map(|path| filling(read(path))));

            let outcome = scene.run(&["--continue", "Task B."]).success();

            assert_has(&outcome.stderr, "the history stays as it is");
            assert_eq!(scene.model.requests_for(SUMMARISER).len(), 2);
            assert_each_extends_the_last(&scene.model.requests_for(""));
        }
    }
}

#[test]
fn a_history_of_twice_the_window_is_shortened_for_the_summariser_until_it_fits() {
    for chapter in first_and_last(10) {
        let scene = chapter.scene();
        scene.write("a", "a long line of the file\n".repeat(1_000));
        scene.write("b", "a long line of the file\n".repeat(1_000));
        scene.results([say("I chose plan X.").and(read("a")), read("b")]);
        scene.model.script_for(SUMMARISER, [overflow(), say("Read both.")]);
        scene.script([say("ok")]);

        scene
            .launch(&["--continue", "--context-window", "6000", "Task B."])
            .summarising()
            .run()
            .success();

        let asked = scene.model.requests_for(SUMMARISER);
        assert!(asked[1].body.len() < asked[0].body.len() && asked[0].body.len() <= 24_000);
        assert_has(&asked[1].body, "I chose plan X.");
        scene.assert_logs_rebuild_every_request();
    }
}

#[test]
fn a_server_that_always_overflows_ends_the_turn_and_starts_no_loop() {
    for chapter in from(10) {
        for summary in [say("Did A."), overflow()] {
            let scene = with_history(chapter, say("A is done."));
            scene.model.script_for(SUMMARISER, [summary.forever()]);
            scene.script([overflow().forever()]);

            let outcome = scene.run(&["--continue", "Task B."]).exits(1);

            assert_has(&outcome.stderr, "prompt is too long");
            assert!(scene.model.requests().len() <= 7);
        }
    }
}

#[test]
fn a_request_that_cannot_fit_is_refused_unsent_and_the_conversation_goes_on() {
    for chapter in from(10) {
        let scene = chapter.scene();
        scene.model.script_for(SUMMARISER, [say("A long paste.").forever()]);
        scene.script([say("Hello.")]);

        let input = format!("{}\nhi\n", "word ".repeat(10_000));
        let outcome = scene.launch(&["--context-window", "6000"]).input(input).run().success();

        assert_has(&outcome.stderr, "does not fit a window of 6000");
        assert_has(&outcome.stderr, "--context-window");
        assert_has(&outcome.stdout, "Hello.");
        assert!(scene.model.requests().iter().all(|request| request.body.len() <= 24_000));
    }
}

#[test]
fn the_loaded_skills_are_named_once_after_a_compaction() {
    for chapter in from(10) {
        let scene = chapter.scene();
        scene.write_skill("release", "Tag first.");
        scene.model.script_for(SUMMARISER, [say("Busy.")]);

        scene.results([skill("release"), read("a"), overflow(), read("b")]);

        let last = scene.model.last_request();
        assert_lacks(&last.body, "Tag first.");
        assert_eq!(last.user_texts().concat().matches("`release`").count(), 1);
    }
}

#[test]
fn a_child_compacts_its_own_history_and_keeps_its_task() {
    for chapter in from(10) {
        let scene = chapter.scene();
        scene.model.script_for(SUMMARISER, [say("Looked at a.")]);
        scene.model.script_for(EXPLORER, [read("a"), overflow(), say("Nothing.")]);

        assert_eq!(scene.result(spawn_agent("explorer", "Find the port.")), "Nothing.");

        assert_eq!(scene.model.requests_for(EXPLORER)[2].user_paragraphs()[2], "Find the port.");
        assert!(scene.log().data("compaction/summary").is_empty());
        scene.assert_logs_rebuild_every_request();
    }
}

#[test]
fn a_line_typed_during_a_summary_is_delivered_once() {
    for chapter in first_and_last(10) {
        let (scene, gate) = (with_history(chapter, filling(say("A is done."))), Gate::new());
        scene.model.script_for(SUMMARISER, [say("Did A.").held(&gate)]);
        scene.script([say("B is done."), say("Hi there.")]);

        let mut terminal = scene.launch(&["--continue", "Task B."]).terminal();
        gate.wait_for(1);
        terminal.type_line("say hi");
        terminal.wait_for("queued");
        gate.open();
        terminal.wait().success();

        assert_eq!(scene.model.last_request().user_paragraphs()[2..], ["Task B.", "say hi"]);
    }
}

#[test]
fn ctrl_c_or_a_crash_in_a_summary_loses_nothing() {
    for chapter in from(10) {
        for (signal, status) in [(Signal::INT, Some(130)), (Signal::KILL, None)] {
            let (scene, gate) = (with_history(chapter, filling(say("A is done."))), Gate::new());
            scene.model.script_for(SUMMARISER, [say("Half a summ").held(&gate), say("Did A.")]);
            scene.script([say("ok")]);
            let live = scene.launch(&["--continue", "Task B."]).spawn();
            gate.wait_for(1);
            live.signal(signal);
            assert_eq!(live.wait().code, status);
            gate.open();

            scene.run(&["--continue", "Go on."]).success();

            assert_has(&scene.model.requests_for(SUMMARISER)[1].body, "an old detail");
            let log = scene.log();
            let ends = log.data("compaction/end");
            assert!(ends[0]["error"].is_string() && ends[1]["error"].is_null());
            assert_eq!(log.data("compaction/summary").len(), 1);
        }
    }
}

#[test]
fn ctrl_c_in_compact_returns_to_the_prompt_without_an_error() {
    for chapter in first_and_last(10) {
        let (scene, gate) = (with_history(chapter, say("A is done.")), Gate::new());
        scene.model.script_for(SUMMARISER, [say("Half a summ").held(&gate)]);
        scene.script([say("Still here.")]);

        let mut terminal = scene.launch(&["--continue"]).terminal();
        terminal.type_line("/compact");
        terminal.wait_for("[compacting]");
        gate.wait_for(1);
        terminal.ctrl_c();
        assert_lacks(&terminal.wait_for("> "), "error");
        terminal.type_line("Task B.");
        terminal.wait_for("Still here.");
        terminal.finish().success();
        gate.open();

        assert_each_extends_the_last(&scene.model.requests_for(""));
    }
}

#[test]
fn an_earlier_chapter_shows_a_compacted_log_but_will_not_go_on_from_it() {
    for chapter in only(10) {
        let scene = with_history(chapter, say("A is done."));
        scene.model.script_for(SUMMARISER, [say("Did A.")]);
        scene.launch(&["--continue"]).input("/compact\n").run().success();
        let log = std::fs::read(scene.log().path).unwrap();

        for earlier in between(5, 9) {
            let scene = earlier.scene();
            scene.write("log.jsonl", &log);
            assert_has(&scene.run(&["--replay", "log.jsonl"]).success().stdout, "A is done.");
            for flags in
                [&["--resume", "log.jsonl"][..], &["--replay", "log.jsonl", "--request", "1"]]
            {
                assert_has(&scene.run(flags).exits(1).stderr, "compaction/summary");
            }
            assert_eq!(scene.read("log.jsonl").as_bytes(), log);
        }
    }
}

#[test]
fn a_line_typed_during_a_cancelled_compact_starts_no_turn() {
    for chapter in first_and_last(10) {
        let (scene, gate) = (with_history(chapter, say("A is done.")), Gate::new());
        scene.model.script_for(SUMMARISER, [say("Half a summ").held(&gate)]);

        let mut terminal = scene.launch(&["--continue"]).plain().terminal();
        terminal.type_line("/compact");
        gate.wait_for(1);
        terminal.type_line("Task B.");
        terminal.wait_for("queued");
        terminal.ctrl_c();
        terminal.wait_for("> ");
        terminal.finish().success();
        gate.open();

        let log = scene.log();
        assert_eq!(log.data("user/message").last().unwrap()["text"], "Task B.");
        assert_eq!(log.data("turn/start").len(), 1);
    }
}

#[test]
fn in_a_small_window_the_model_gets_the_start_of_a_skill_or_a_file_and_is_told_how_to_go_on() {
    for chapter in from(10) {
        for reply in [skill("big"), read(".agents/skills/big/SKILL.md")] {
            let scene = chapter.scene();
            scene.write_skill("big", &"A long rule.\n".repeat(2_000));

            scene.launch(&["--context-window", "8000"]).results([reply]);

            let last = scene.model.last_request();
            let seen = [last.results(), last.user_texts()].concat().concat();
            assert_has(&seen, "A long rule.");
            assert_has(&seen, "offset");
        }
    }
}

#[test]
fn the_words_after_compact_go_to_the_summariser() {
    for chapter in from(10) {
        let scene = with_history(chapter, say("A is done."));
        scene.model.script_for(SUMMARISER, [say("<think>Hmm.</think>Did A.")]);
        scene.script([say("ok")]);

        scene.launch(&["--continue"]).input("/compact Keep the ports.\nTask B.\n").run().success();

        assert!(scene.model.requests_for(SUMMARISER)[0].user_texts()[0].ends_with("the ports."));
        assert_eq!(scene.model.last_request().user_paragraphs()[1..], ["Did A.", "Task B."]);
    }
}

#[test]
fn a_summary_does_not_bring_back_a_refused_message() {
    for chapter in from(10) {
        let scene = with_history(chapter, filling(say("A is done.")));
        scene.model.script_for(SUMMARISER, [say("Did A.").forever()]);
        scene.script([refusal(), filling(read("a")), filling(read("b")), say("Done.")]);

        scene.launch(&["--continue"]).input("First wording.\nSecond.\n/compact\n").run().success();

        let sent = scene.model.requests();
        assert_eq!(sent.iter().filter(|sent| sent.body.contains("First wording.")).count(), 1);
        scene.assert_logs_rebuild_every_request();
    }
}

#[test]
fn a_summary_that_would_not_make_room_is_not_bought_and_the_person_hears_why_once() {
    for chapter in from(10) {
        let scene = chapter.scene();
        scene.script_calls(["a", "b", "c", "d"].map(read));
        let report = scene.run(&["--context-report"]).success().stdout;
        let total = report.lines().find(|line| line.starts_with("total")).unwrap();
        let fixed: usize = total.split_whitespace().nth(1).unwrap().parse().unwrap();

        // The prompt, the tools and the task, all of which must stay, fill four fifths.
        let task = "x".repeat(32_000 - fixed);
        let outcome = scene.run(&["--context-window", "10000", &task]).success();

        assert_eq!(outcome.stderr.matches("would not make enough room").count(), 1);
        assert_has(&outcome.stderr, "tool definitions");
        assert!(scene.log().data("compaction/start").is_empty());
    }
}

#[test]
fn reasoning_that_goes_back_to_the_server_is_weighed() {
    for chapter in first_and_last(10) {
        let scene = chapter.scene();
        scene.model.script_for(SUMMARISER, [say("Busy.").forever()]);
        let thought = "think ".repeat(1_000);
        scene.script_calls((0..20).map(|step| read(&step.to_string()).thinking(&thought)));

        scene.run(&["--context-window", "20000", "go"]).success();

        let summaries = scene.model.requests_for(SUMMARISER).len();
        assert!((1..=3).contains(&summaries), "{summaries} summaries");
    }
}

/// Gives the warnings of a turn of three long results, from a server that counts as `count` does.
fn with_counts(chapter: &'static Chapter, count: fn(u64) -> u64) -> String {
    let scene = chapter.scene();
    scene.model.script_for(SUMMARISER, [say("Counted.").forever()]);
    let counted = |reply: Reply| {
        computed(move |request| reply.clone().usage(count(request.body.len() as u64 / 4), 0, 1))
    };
    scene.script([1_000, 3_000, 3_001, 3_002].map(|lines| counted(bash(&format!("seq {lines}")))));
    scene.script([counted(say("done"))]);
    scene.launch(&["go"]).yolo().run().stderr
}

#[test]
fn a_server_that_cuts_long_requests_has_its_window_taken_from_its_counts() {
    for chapter in from(10) {
        // Ollama cuts one long message to the window, and drops old messages whole.
        assert_has(&with_counts(chapter, |sent| sent.min(8_192)), "its window is taken as 8192");
        let dropping = with_counts(chapter, |sent| if sent < 8_192 { sent } else { 7_500 });
        assert_has(&dropping, "OLLAMA_CONTEXT_LENGTH");
        assert_has(&dropping, "its window is taken as 8192");
    }
}

#[test]
fn a_server_that_only_counts_badly_keeps_its_window() {
    let counts: [fn(u64) -> u64; 4] = [|_| 0, |_| 100, |_| 5_000, |sent| sent / 3 * 2 + 1];
    for chapter in first_and_last(10) {
        for count in counts {
            assert_lacks(&with_counts(chapter, count), "is taken as");
        }
    }
}
