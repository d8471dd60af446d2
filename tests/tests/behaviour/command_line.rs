//! Flags, tasks and exit statuses.

use tests::*;

#[test]
fn help_lists_the_flags_that_the_chapter_has_so_far() {
    let flags = [
        (1, "--demo --debug --help"),
        (2, "--cwd --max-steps --yolo"),
        (4, "--plan --allow"),
        (5, "--transcript --resume --continue --replay --request"),
        (7, "--show-prompt --context-report"),
        (10, "--context-window"),
        (14, "--profile"),
        (15, "--sandbox --allow-network --dry-run"),
        (17, "--goal --check --max-rounds"),
        (18, "--quiet --version --max-cost"),
        (22, "--fork --at"),
    ];
    for chapter in from(1) {
        let help = chapter.scene().run(&["--help"]).success().stdout;
        assert_has(&help, &format!("usage: {}", chapter.name));
        assert_has(&help, "piped input is not read");
        for (first, names) in flags {
            for flag in names.split(' ') {
                assert_eq!(help.contains(flag), chapter.number >= first, "{flag} in:\n{help}");
            }
        }
    }
}

#[test]
fn wrong_usage_is_status_2_names_the_fault_and_reaches_no_model() {
    let cases: [(u32, &[&str], &str); 14] = [
        (1, &["--verbose", "hello"], "--verbose"),
        (1, &["hello", "-x"], "-x"),
        (1, &["--demo", "hello"], "--demo"),
        (1, &[" "], "empty"),
        (2, &["--max-steps"], "--max-steps"),
        (2, &["--max-steps", "0", "hello"], "--max-steps"),
        (2, &["--max-steps", "99999999999999999999", "hello"], "--max-steps"),
        (2, &["--cwd", "nowhere", "hello"], "nowhere"),
        (2, &["--cwd", "a-file", "hello"], "a-file"),
        (4, &["--yolo", "--plan", "hello"], "--plan"),
        (4, &["--allow", "wirte", "hello"], "wirte"),
        (4, &["--allow", "bash:", "hello"], "prefix"),
        (4, &["--allow", "bash:ls; touch", "hello"], "prefix"),
        (4, &["--allow", "write:src", "hello"], "--allow"),
    ];
    for chapter in from(1) {
        let scene = chapter.scene();
        scene.write("a-file", "");
        for (_, args, fault) in cases.iter().filter(|(first, ..)| chapter.number >= *first) {
            let outcome = scene.run(args).exits(2);
            assert_has(&outcome.stderr, fault);
            assert_eq!(outcome.stdout, "");
        }
        assert!(scene.model.requests().is_empty());
    }
}

#[test]
fn a_task_is_its_words_and_two_dashes_end_the_options() {
    for chapter in from(1) {
        let scene = chapter.scene();
        scene.script([say("It is a flag.")]);
        let launch = scene.launch(&["what", "is", "--", "--help", "à", "--"]);
        launch.input("not read\n").run().success();
        assert_eq!(scene.model.last_request().user_texts(), ["what is --help à --"]);
    }
}

#[test]
fn the_exit_status_says_how_the_turn_ended() {
    for chapter in from(1) {
        let scene = chapter.scene();
        for (reply, status, explanation) in [
            (say("The first half").cut_off(), 3, "cut off"),
            (http_error(400, "no such parameter"), 1, "no such parameter"),
            (http_error(401, "who are you"), 2, "LLM_API_KEY"),
        ] {
            scene.script([reply]);
            assert_has(&scene.run(&["hello"]).exits(status).stderr, explanation);
        }
    }
}

#[test]
fn debug_shows_the_request_on_standard_error_and_never_the_key() {
    for chapter in from(1) {
        let scene = chapter.scene();
        scene.script([say("Hello.")]);
        let launch = scene.launch(&["--debug", "a greeting"]).env("LLM_API_KEY", "made-up-key-123");
        let outcome = launch.run().success();

        let request = scene.model.last_request();
        assert_eq!(request.header("authorization"), Some("Bearer made-up-key-123"));
        assert_has(&outcome.stderr, "a greeting");
        assert_lacks(&outcome.stdout, "a greeting");
        assert_lacks(&outcome.to_string(), "made-up-key");
    }
}

#[test]
fn cwd_moves_the_workspace() {
    for chapter in from(2) {
        let scene = chapter.scene();
        scene.write("my café/note.txt", "in the café");
        scene.launch(&["--cwd", "my café"]).yolo().expect([(bash("cat note.txt"), "in the café")]);
    }
}

#[test]
fn a_flag_is_not_taken_for_a_value_that_was_left_out() {
    for (first, flag) in [(5, "--transcript"), (17, "--goal")] {
        for chapter in from(first) {
            let scene = chapter.scene();
            assert_has(&scene.run(&[flag, "--plan"]).exits(2).stderr, &format!("{flag} needs"));
            assert!(!scene.exists("--plan"));
        }
    }
}

#[test]
fn an_unset_check_does_not_swallow_dry_run() {
    for chapter in from(17) {
        let scene = chapter.scene();
        let outcome = scene.run(&["--yolo", "--goal", "g", "--check", "--dry-run"]).exits(2);
        assert_has(&outcome.stderr, "--check needs a value, and --dry-run is a flag");
        assert!(scene.model.requests().is_empty());
    }
}

#[test]
fn a_dash_attaches_standard_input_but_not_after_two_dashes() {
    let cases: [(&[&str], &str); 4] = [
        (&["review", "this", "-"], "review this\n\n/exit\n- old\n"),
        (&["-", "review"], "review\n\n/exit\n- old\n"),
        (&["-"], "/exit\n- old\n"),
        (&["--", "5", "-", "3"], "5 - 3"),
    ];
    for chapter in from(1) {
        let scene = chapter.scene();
        for (args, sent) in cases {
            scene.script([say("Fine.")]);
            scene.launch(args).input("/exit\n- old\n").run().success();
            assert_eq!(scene.model.last_request().user_texts(), [sent]);
        }
    }
}

#[test]
fn a_dash_with_nothing_or_too_much_to_attach_is_wrong_usage() {
    for chapter in first_and_last(1) {
        let scene = chapter.scene();
        let launch = || scene.launch(&["review", "-"]);
        assert_has(&launch().input("\n").run().exits(2).stderr, "it is empty");
        assert_has(&launch().input("x".repeat((1 << 20) + 1)).run().exits(2).stderr, "over 1 MiB");
        assert_has(&launch().terminal().wait().exits(2).stdout, "that is a terminal");
        assert!(scene.model.requests().is_empty());
    }
}

#[test]
fn a_pipe_or_a_file_beside_a_task_gets_a_warning_and_is_not_waited_for() {
    for chapter in from(1) {
        let scene = chapter.scene();
        scene.write("diff", "+ new\n");
        scene.script([say("Fine.").forever()]);
        let launch = || scene.launch(&["review"]);

        assert_has(&launch().spawn().wait().success().stderr, "standard input is not read");
        assert_has(
            &launch().within(r#"exec "$@" <diff"#).run().stderr,
            "standard input is not read",
        );
        assert_lacks(&launch().run().success().stderr, "standard input");
    }
}

#[test]
fn words_after_a_command_that_takes_none_are_not_dropped_in_silence() {
    for chapter in from(1) {
        let lines = "/help me fix this\n/exit code is wrong\n";
        let outcome = chapter.scene().launch(&[]).input(lines).run().success();
        for words in ["me fix this", "code is wrong"] {
            assert_has(&outcome.stderr, words);
        }
    }
}
