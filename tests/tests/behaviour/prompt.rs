//! The system prompt, `AGENTS.md`, and the context report.

use tests::calls::*;
use tests::*;

fn show_prompt(scene: &Scene, cwd: &str) -> Outcome {
    scene.run(&["--show-prompt", "--cwd", cwd]).success()
}

fn warnings(outcome: &Outcome) -> Vec<&str> {
    outcome.stderr.lines().filter(|line| line.starts_with("warning:")).collect()
}

/// The bytes and the tokens in one row of a context report.
fn row(report: &str, name: &str) -> [usize; 2] {
    let line = report.lines().rev().find_map(|line| line.strip_prefix(name)).expect(name);
    let figures: Vec<usize> = line.split_whitespace().map(|word| word.parse().unwrap()).collect();
    [figures[0], figures[1]]
}

#[test]
fn show_prompt_prints_what_a_run_sends_and_leaves_no_trace() {
    for chapter in from(7) {
        let scene = chapter.scene();
        scene.write("AGENTS.md", "Indent with tabs.");
        let shown = show_prompt(&scene, ".").stdout;
        assert!(scene.model.requests().is_empty() && !scene.exists(Scene::SESSIONS));

        scene.script([say("ok")]);
        scene.run(&["go"]).success();

        assert_has(&shown, "Indent with tabs.");
        assert_eq!(shown, scene.model.last_request().system + "\n");
    }
}

#[test]
fn a_section_is_there_only_when_it_has_something_to_say() {
    for chapter in from(7) {
        let scene = chapter.scene();
        let usual = show_prompt(&scene, ".").stdout;
        let planning = scene.run(&["--show-prompt", "--plan"]).success().stdout;

        assert_has(&usual, "prefer edit");
        assert_lacks(&planning, "prefer edit");
        assert_has(&planning, "plan mode");
        for absent in ["plan mode", "project's instructions", "\n\n\n"] {
            assert_lacks(&usual, absent);
        }
    }
}

#[test]
fn instructions_come_from_the_repository_root_down_to_the_workspace_and_nowhere_else() {
    for chapter in from(7) {
        let scene = chapter.scene();
        for folder in [".", "repo", "repo/a", "repo/a/b é", "repo/a/b é/c", "repo/other"] {
            scene.write(&format!("{folder}/AGENTS.md"), format!("rule of {folder}"));
        }
        let rules = || {
            let prompt = show_prompt(&scene, "repo/a/b é").stdout;
            let is_rule = |line: &&str| line.starts_with("rule of") || line.ends_with("AGENTS.md");
            prompt.lines().filter(is_rule).collect::<Vec<_>>().join(", ")
        };
        assert_eq!(rules(), "# AGENTS.md, rule of repo/a/b é");

        scene.write("repo/.git/HEAD", "");
        let all = "# AGENTS.md, rule of repo, # a/AGENTS.md, rule of repo/a, \
            # a/b é/AGENTS.md, rule of repo/a/b é";
        assert_eq!(rules(), all);

        // In a worktree or a submodule, `.git` is a file.
        scene.write("repo/a/.git", "gitdir: elsewhere");
        assert_eq!(rules(), "# AGENTS.md, rule of repo/a, # b é/AGENTS.md, rule of repo/a/b é");
    }
}

#[test]
fn each_folder_gives_its_override_or_else_agents_md_or_else_claude_md() {
    for chapter in from(7) {
        let scene = chapter.scene();
        for (path, text) in [
            (".git/HEAD", ""),
            ("AGENTS.override.md", "rule 1"),
            ("AGENTS.md", "rule passed over"),
            ("a/AGENTS.md", "rule 2"),
            ("a/CLAUDE.md", "rule passed over"),
            ("a/b/CLAUDE.md", "rule 3"),
            ("a/b/c/AGENTS.md", "\u{feff} \r\n\n"),
            ("a/b/c/CLAUDE.md", "rule 4"),
            ("docs/shared.txt", "rule 5"),
        ] {
            scene.write(path, text);
        }
        scene.shell("mkdir a/b/c/d; ln -s ../../../../docs/shared.txt a/b/c/d/AGENTS.md");

        let outcome = show_prompt(&scene, "a/b/c/d");

        let rules: Vec<_> = outcome.stdout.lines().filter(|l| l.starts_with("rule ")).collect();
        assert_eq!(rules, ["rule 1", "rule 2", "rule 3", "rule 4", "rule 5"]);
        assert!(warnings(&outcome).is_empty(), "{outcome}");
    }
}

#[test]
fn instructions_read_the_same_however_they_were_saved_if_it_was_as_utf8() {
    for chapter in from(7) {
        let scene = chapter.scene();
        let prompt = |bytes: &[u8]| {
            scene.write("AGENTS.md", bytes);
            show_prompt(&scene, ".").stdout
        };
        let clean = prompt("# Café\n\nUse tabs.\n".as_bytes());

        assert_has(&clean, "# Café\n\nUse tabs.");
        assert_eq!(prompt("\u{feff}\r\n# Café\r\n\r\nUse tabs.".as_bytes()), clean);
        assert_lacks(&prompt(b"# Caf\xe9\n\nUse tabs.\n"), "Caf");
        assert_has(&show_prompt(&scene, ".").stderr, "AGENTS.md was skipped: it is not UTF-8");
    }
}

#[test]
fn instructions_that_cannot_load_are_one_warning_each_and_the_rest_still_load() {
    for chapter in from(7) {
        let scene = chapter.scene();
        scene.write("AGENTS.md", "Use tabs.");
        scene.write("../private.txt", "not for the model");
        scene.write(".env", "NOTE=not for the model");
        scene.write("a/b/c/d/e/f/AGENTS.md", b"\xff\xfeh\0i\0");
        scene.shell(
            "mkdir .git a/AGENTS.md; mkfifo a/b/AGENTS.md; ln -s AGENTS.md a/b/c/AGENTS.md
             ln -s \"$PWD/.env\" a/b/c/d/AGENTS.md; ln -s \"$PWD/../private.txt\" a/b/c/d/e/AGENTS.md",
        );

        let outcome = show_prompt(&scene, "a/b/c/d/e/f");

        assert_has(&outcome.stdout, "Use tabs.");
        assert_lacks(&outcome.stdout, "not for the model");
        assert_eq!(warnings(&outcome).len(), 6, "{outcome}");
        for folder in ["a", "b", "c", "d", "e", "f"] {
            assert_has(&outcome.stderr, &format!("/{folder}/AGENTS.md was skipped"));
        }
    }
}

#[test]
fn the_nearest_instructions_survive_the_budget_and_both_sides_hear_of_the_cut() {
    for chapter in from(7) {
        let scene = chapter.scene();
        scene.write(".git/HEAD", "");
        scene.write("AGENTS.md", "你好".repeat(7_000));
        scene.write("sub/AGENTS.md", "Use tabs!!");

        let outcome = show_prompt(&scene, "sub");

        assert_has(&outcome.stdout, "Use tabs!!");
        for told in [&outcome.stdout, &outcome.stderr] {
            assert_has(told, "AGENTS.md was cut to 32757 of its 42000 bytes");
        }
        assert_has(&outcome.stdout, "read on from its line 1");
        assert!(outcome.stdout.len() < 35_000);
    }
}

#[test]
fn editing_the_instructions_changes_the_prompt_only_at_the_next_start() {
    for chapter in from(7) {
        let scene = chapter.scene();
        scene.write("AGENTS.md", "Use tabs.");
        scene.results([edit("AGENTS.md", "tabs", "spaces")]);
        assert_each_extends_the_last(&scene.model.requests());

        scene.script([say("ok")]);
        scene.run(&["--continue", "again"]).success();

        assert_has(&scene.model.last_request().system, "Use spaces.");
        scene.assert_logs_rebuild_every_request();
    }
}

#[test]
fn the_prompt_says_where_the_agent_is_and_nothing_that_changes() {
    for chapter in from(7) {
        let scene = chapter.scene();
        // These two zones never share a date.
        let [east, west] = ["EAST-14", "WEST+12"]
            .map(|zone| scene.launch(&["--show-prompt"]).env("TZ", zone).run().success().stdout);
        assert_eq!(east, west);
        let folder = scene.path(".").canonicalize().unwrap();
        for fact in [folder.to_str().unwrap(), std::env::consts::OS, "is not in a git repository"] {
            assert_has(&east, fact);
        }

        scene.results([bash("git init -q")]);

        assert_each_extends_the_last(&scene.model.requests());
        assert_has(&show_prompt(&scene, ".").stdout, "is in a git repository");
    }
}

#[test]
fn the_context_report_adds_up_to_a_real_body_and_says_whose_figures_it_gives() {
    for chapter in from(7) {
        let scene = chapter.scene();
        let protocol = PROTOCOLS[chapter.number as usize % PROTOCOLS.len()];
        let run = |args: &[&str]| scene.launch(args).protocol(protocol).run().success().stdout;
        let before = run(&["--context-report"]);
        assert_eq!(row(&before, "conversation"), [0, 0]);
        assert_has(&before, "the provider has given no count");
        assert!(!scene.exists(Scene::SESSIONS));

        scene.script([say("ok").usage(1234, 0, 5), say("ok")]);
        let after = run(&["--context-report", "go"]);
        run(&["--continue", "x"]);

        let parts = ["system", "tool definitions", "conversation"].map(|name| row(&after, name));
        let sums = [0, 1].map(|column| parts.iter().map(|part| part[column]).sum::<usize>());
        assert_eq!(row(&after, "total"), sums);
        let sent = scene.model.requests();
        assert!((sent[0].body.len()..sent[1].body.len()).contains(&sums[0]), "{after}");
        assert_has(&after, "tokens (estimated)");
        assert_has(&after, "the provider counted 1234 input tokens");
    }
}

#[test]
fn show_prompt_refuses_a_task_that_it_would_ignore() {
    for chapter in first_and_last(7) {
        assert_has(&chapter.scene().run(&["--show-prompt", "go"]).exits(2).stderr, "not both");
    }
}
