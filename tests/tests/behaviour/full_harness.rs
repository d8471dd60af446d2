//! The harness as a tool for scripts: the handoff, `status`, `--quiet` and `--version`.

use std::env;
use std::path::Path;

use tests::calls::*;
use tests::*;

/// The handoff on one line, with single spaces.
#[track_caller]
fn handoff(outcome: &Outcome) -> String {
    let (_, text) = outcome.stdout.rsplit_once("Handoff\n").expect("there is no handoff");
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

#[test]
fn a_real_cargo_project_exits_with_3_while_its_test_fails_and_0_once_it_passes() {
    for chapter in first_and_last(18) {
        let scene = chapter.scene();
        scene.write(
            "Cargo.toml",
            "[package]\nname = 'shop'\nedition = '2021'\n[lib]\ndoctest = false",
        );
        scene.write(
            "src/lib.rs",
            "pub fn total(count: u32, price: u32) -> u32 { count + price }\n\
             #[test] fn three_at_four() { assert_eq!(total(3, 4), 12); }\n",
        );
        scene.write(".gitignore", "target\nCargo.lock\n");
        scene.commit_all();
        let run = |rounds: &str| {
            let goal = ["--yolo", "--goal", "Fix the tests.", "--check", "cargo test"];
            // The scene's home has no rustup, so the toolchain that built this test comes first.
            let toolchain = Path::new(env!("CARGO")).parent().unwrap().display();
            let path = format!("{toolchain}:{}", env::var("PATH").unwrap());
            scene.launch(&goal).args(&["--max-rounds", rounds]).env("PATH", path).run()
        };

        scene.script([say("I fixed src/lib.rs, and the tests pass.")]);
        let outcome = run("1").exits(3);
        assert_has(&outcome.stdout, "test result: FAILED");
        let report = handoff(&outcome);
        assert_has(&report, "changed files none uncommitted none verification FAILED: cargo test");
        assert_has(&report, "open goal: Fix the tests.");

        scene.script([say("Done."), edit("src/lib.rs", "count +", "count *"), say("Fixed.")]);
        let report = handoff(&run("2").success());
        assert_has(&scene.model.last_request().user_texts()[1], "three_at_four ... FAILED");
        assert_has(
            &report,
            "outcome goal complete: the checks passed changed files src/lib.rs uncommitted \
             M src/lib.rs verification passed: cargo test (exit code 0) open none usage 3 steps",
        );
    }
}

#[test]
fn the_handoff_names_each_file_that_changed_once_and_takes_nothing_on_trust() {
    for chapter in from(18) {
        let scene = chapter.scene();
        let absolute = scene.path("a.txt").display().to_string();
        let writes = ["a.txt", "./a.txt", &absolute, "../outside.txt"].map(|path| write(path, "a"));
        let calls = [together(writes), edit("missing.txt", "a", "b"), plan("Test it")];
        scene.script([together(calls).usage(10, 0, 1), say("I tested b.txt.").usage(20, 5, 2)]);

        let outcome = scene.run(&["--yolo", "go"]).success();

        assert_eq!(
            handoff(&outcome),
            "outcome the turn ended: natural-stop changed files a.txt uncommitted not a git \
             repository verification none open [pending] Test it usage 2 steps, 30 input tokens \
             (5 cached), 3 output (0 reasoning)"
        );
    }
}

#[test]
fn the_handoff_has_the_teams_merged_files_and_unmerged_branches() {
    for chapter in first_and_last(18) {
        let scene = chapter.scene();
        scene.commit_all();
        for name in ["ann", "bob"] {
            scene.model.script_for(&named(name), [write(&format!("{name}.txt"), ""), say("Made.")]);
            scene.script([member(name, "editor").and(receive())]);
        }
        scene.script_calls([merge("ann")]);

        let report = handoff(&scene.run(&["--yolo", "go"]).success());

        assert_has(&report, "changed files ann.txt uncommitted none");
        assert_has(&report, "open unmerged work is kept on the branch harness/bob usage");
    }
}

#[test]
fn the_handoff_names_what_commands_changed_even_after_a_resume_and_not_the_persons_edits() {
    for chapter in first_and_last(18) {
        let scene = chapter.scene();
        scene.shell("touch edited gone mine script");
        scene.commit_all();
        scene.write("mine", "uncommitted");
        let commit = "git -c user.name=a -c user.email=a@b commit -qm edited edited";
        let command = format!("echo a >edited; {commit}; rm gone; touch made; chmod +x script");
        scene.script_calls([bash(&command)]);
        let expected = "changed files edited gone made script uncommitted";

        let first = scene.run(&["--yolo", "--transcript", "log.jsonl", "go"]).success();
        scene.write("mine", "between the runs");
        scene.script_calls([bash("true")]);
        let second = scene.run(&["--yolo", "--resume", "log.jsonl", "go"]).success();

        assert_has(&handoff(&first), expected);
        assert_has(&handoff(&second), expected);
    }
}

#[test]
fn the_handoff_names_what_a_subagent_wrote_even_if_it_is_ignored_or_only_tried() {
    for chapter in first_and_last(18) {
        for (flag, expected) in
            [("--yolo", "changed files out "), ("--dry-run", "would change out ")]
        {
            let scene = chapter.scene();
            scene.write(".gitignore", "out");
            scene.commit_all();
            scene.model.script_for("Your role is editor", [write("out", ""), say("Made.")]);
            scene
                .script_calls([call("spawn_agent", json!({ "role": "editor", "task": "Write." }))]);

            assert_has(&handoff(&scene.run(&[flag, "go"]).success()), expected);
        }
    }
}

#[test]
fn the_handoff_of_a_dry_run_claims_no_change() {
    for chapter in from(18) {
        let scene = chapter.scene();
        scene.script_calls([write("a.txt", "")]);

        assert_has(&handoff(&scene.run(&["--dry-run", "go"]).success()), "would change a.txt");
    }
}

#[test]
fn a_conversation_has_a_handoff_on_request_which_says_when_a_check_is_stale() {
    for chapter in from(18) {
        let scene = chapter.scene();
        scene.script([say("Done."), write("a.txt", ""), say("Written.")]);

        let input = "/goal Go.\nWrite a.txt.\n/handoff\n";
        let outcome = scene.launch(&["--check", "true"]).yolo().input(input).run().success();

        assert_eq!(outcome.stdout.matches("Handoff").count(), 1);
        assert_has(&handoff(&outcome), "passed: true (exit code 0) tools have run since");
    }
}

#[test]
fn status_shows_the_workspaces_branch_files_and_diff_unasked_but_no_dotenv() {
    for chapter in from(18) {
        let scene = chapter.scene();
        scene.shell("mkdir app; echo old | tee outside.txt app/{staged.txt,plain.txt,.env}");
        scene.commit_all();
        scene.shell(
            "for file in outside.txt app/*.txt app/.env; do echo \"in $file\" >$file; done
            touch app/untracked.txt; git add app/staged.txt; git config color.ui always",
        );

        let shown = scene.launch(&["--plan", "--cwd", "app"]).results([status()]).remove(0);

        assert_has(&shown, "## main\n M plain.txt\nM  staged.txt\n?? untracked.txt\n");
        assert_has(&shown, "+in app/staged.txt");
        assert_has(&shown, "+in app/plain.txt");
        [".env", "outside.txt"].iter().for_each(|name| assert_lacks(&shown, name));
    }
}

#[test]
fn status_copes_without_a_repository_or_a_commit_and_runs_no_diff_program() {
    for chapter in from(18) {
        let scene = chapter.scene();
        assert_has(&scene.result(status()), "Error: Git has no state to show");

        scene.shell(
            "git init -q; echo first >a.txt; echo '* diff=own' >.gitattributes; git add .
            git config diff.external 'touch marker'; git config diff.own.textconv 'touch marker'",
        );

        assert_has(&scene.result(status()), "+first");
        assert!(!scene.exists("marker"));
    }
}

#[test]
fn quiet_prints_the_final_answer_alone_and_keeps_the_exit_status() {
    for chapter in from(18) {
        let scene = chapter.scene();
        scene.model.script_for(&named("ann"), [say("A member's words.")]);
        let work = [say("Looking."), member("ann", "explorer"), receive(), write("made.txt", "")];
        scene.script([say("Round one."), together(work), say("The answer.")]);
        let quiet = |args: &[&str]| scene.launch(&["--quiet", "--yolo"]).args(args).run();

        let met = quiet(&["--goal", "Go.", "--check", "cat made.txt"]);
        assert_eq!(met.success().stdout, "The answer.\n");

        scene.script([
            say("Half an ans").cut_off(),
            say("Hm.").and(read("x")),
            http_error(400, "no"),
        ]);
        assert_eq!(quiet(&["go"]).exits(3).stdout, "Half an ans\n");
        assert_eq!(quiet(&["go"]).exits(1).stdout, "");
    }
}

#[test]
fn version_needs_no_settings_and_writes_nothing() {
    for chapter in from(18) {
        let scene = chapter.scene();

        let outcome = scene.launch(&["--version"]).env("LLM_PROVIDER", "wrong").run().success();

        assert_eq!(outcome.stdout, format!("{} {}\n", chapter.name, env!("CARGO_PKG_VERSION")));
        assert!(!scene.exists(Scene::SESSIONS));
    }
}

#[test]
fn status_says_so_when_the_diff_is_too_large_to_read() {
    for chapter in first_and_last(18) {
        let scene = chapter.scene();
        scene.write("big.txt", "");
        scene.commit_all();
        scene.write("big.txt", format!("{}\n", "x".repeat(999)).repeat(9_000));
        scene.expect([(status(), "the diff is too large")]);
    }
}

#[test]
fn the_handoff_names_git_when_it_is_missing() {
    for chapter in first_and_last(18) {
        let scene = chapter.scene();
        scene.script([say("Done.")]);
        let outcome = scene.launch(&["go"]).env("PATH", scene.path("empty")).run().success();
        assert_has(&outcome.stdout, "`git` could not be started");
    }
}

#[test]
fn status_shows_a_dotenv_template_once() {
    for chapter in from(18) {
        let scene = chapter.scene();
        scene.write(".env.example", "OLD=\n");
        scene.commit_all();
        scene.write(".env.example", "NEW=\n");

        let shown = scene.result(status());

        assert_has(&shown, "## main\n M .env.example\n");
        assert_eq!(shown.matches("+NEW=").count(), 1);
    }
}

#[test]
fn words_after_a_command_that_takes_none_are_not_dropped_in_silence() {
    for (first, command) in [(18, "handoff"), (25, "new"), (26, "checkpoints"), (27, "mcp")] {
        for chapter in first_and_last(first) {
            let scene = chapter.scene();
            let outcome = scene.launch(&[]).input(format!("/{command} fix it\n")).run().success();
            assert_has(&outcome.stderr, "was given `fix it`");
        }
    }
}
