//! `--eval`: a check that the agent never sees decides each trial, and the report adds them up.

use tests::calls::*;
use tests::*;

const CHECK: &str = "echo SECRET-CHECK; test -e done";

/// A task that is passed by making the file `done`.
fn add_task(scene: &Scene, name: &str) {
    scene.write(&format!("tasks/{name}/task.md"), format!("Do {name}.\n"));
    scene.write(&format!("tasks/{name}/workspace/given.txt"), "given");
    scene.write(&format!("tasks/{name}/check.sh"), CHECK);
}

fn scene_with_task(chapter: &'static Chapter) -> Scene {
    let scene = chapter.scene();
    add_task(&scene, "a");
    scene
}

fn eval<'a>(scene: &'a Scene, flags: &[&str]) -> Launch<'a> {
    scene.launch(&["--eval", "tasks"]).args(flags)
}

/// The data of each line of `--json`: the trials, and last the result.
pub fn reports(outcome: &Outcome) -> Vec<Value> {
    let data = |line| serde_json::from_str::<Value>(line).unwrap()["data"].take();
    outcome.stdout.lines().map(data).collect()
}

fn unavailable() -> Reply {
    http_error(501, "not today")
}

#[test]
fn the_check_decides_and_the_table_gives_each_figure_with_its_spread() {
    for chapter in from(29) {
        let scene = scene_with_task(chapter);
        add_task(&scene, "b");
        let pass = [write("done", "").usage(100, 0, 10), say("Done.").usage(200, 0, 10)];
        scene.script(pass.clone());
        scene.script(pass.clone());
        scene.script([say("Done, and every test passes.").usage(100, 0, 20)]);
        scene.script(pass);

        let launch = eval(&scene, &["--trials", "2", "--allow", "write"]);
        let outcome = launch.env("LLM_PRICES", "100,100,100").run().exits(3);

        let words = |line: &str| line.split_whitespace().collect::<Vec<_>>().join(" ");
        let rows: Vec<String> = outcome.stdout.lines().skip(1).map(words).collect();
        let expected = [
            "a 1/2 9-91% 1.5 ± 0.7 220 ± 141 0.0220 ± 0.0141",
            "b 2/2 34-100% 2.0 ± 0.0 320 ± 0 0.0320 ± 0.0000",
            "(all) 3/4 30-95% 1.8 ± 0.5 270 ± 100 0.0270 ± 0.0100",
        ];
        assert_eq!(rows, expected);
    }
}

#[test]
fn each_trial_starts_afresh_keeps_its_log_and_leaves_no_copy() {
    for chapter in from(29) {
        let scene = scene_with_task(chapter);
        scene.shell("cd tasks/a/workspace; mkdir bin; echo 'cat link' >bin/run; chmod +x bin/run");
        scene.shell("ln -s given.txt tasks/a/workspace/link");
        for _ in 0..2 {
            scene.script_calls([bash("bin/run; ls; echo more >>link; touch done")]);
        }

        let outcome = eval(&scene, &["--trials", "2", "--json"]).yolo().run().success();

        let (reports, requests) = (reports(&outcome), scene.model.requests());
        assert_has(&requests[1].last_result(), "givenbin\ngiven.txt\nlink\n");
        assert_eq!(requests[1].last_result(), requests[3].last_result());
        assert_eq!(requests[2].user_texts(), ["Do a."]);
        for (trial, sent) in reports.iter().zip(requests.chunks(2)) {
            let log = scene.path(trial["log"].as_str().unwrap());
            assert_eq!(scene.rebuilt_requests(&log), [&*sent[0].body, &*sent[1].body]);
            assert_has(&scene.read(log.with_extension("check.txt").to_str().unwrap()), "SECRET");
        }
        assert_eq!(reports[2]["tasks"]["a"]["passed"], 2);
        assert_eq!(reports[2]["all"]["cost"]["mean"], Value::Null);
        assert_eq!(scene.read("tasks/a/workspace/given.txt"), "given");
        assert_eq!(scene.shell("ls -A ../tmp"), "");
    }
}

#[test]
fn the_check_is_not_near_the_workspace_and_no_file_tool_reaches_it() {
    for chapter in from(29) {
        let scene = scene_with_task(chapter);
        let check = scene.path("tasks/a/check.sh");
        let calls = [
            bash("grep -r 'SECRET-CHEC[K]' ..; env"),
            read(check.to_str().unwrap()),
            grep("SECRET-CHEC[K]", scene.workspace.to_str().unwrap()),
        ];
        scene.script_calls([together(calls)]);

        eval(&scene, &["--read-dir", "."]).yolo().run().exits(3);

        assert_has(&scene.model.last_request().results()[1], "off limits");
        assert_lacks(&scene.model.last_request().body, "SECRET-CHECK");
    }
}

#[test]
fn the_sandbox_hides_checks_and_earlier_trials_and_holds_the_check_too() {
    for chapter in if_sandbox_works(from(29)) {
        let scene = chapter.scene_outside_tmp();
        add_task(&scene, "a");
        let here = scene.workspace.display();
        scene.write("visible.txt", "SECRET-CONTROL");
        scene.write("tasks/a/check.sh", format!("touch '{here}/marker'; {CHECK}"));
        for _ in 0..2 {
            scene.script_calls([bash(&format!("grep -r 'SECRET-[C]' '{here}'; touch done"))]);
        }

        eval(&scene, &["--sandbox", "--trials", "2"]).run().success();

        assert_has(&scene.model.last_request().last_result(), "SECRET-CONTROL");
        assert_lacks(&scene.model.last_request().body, "SECRET-CHECK");
        assert!(!scene.exists("marker"));
    }
}

#[test]
fn a_trial_has_the_permissions_of_the_run_and_its_task_adds_none() {
    for chapter in from(29) {
        let scene = scene_with_task(chapter);
        scene.write("tasks/a/workspace/.agents/settings.json", r#"{"yolo":true}"#);
        scene.script_calls([bash("touch done")]);
        let outcome = eval(&scene, &["--trust"]).input("y\n").run().exits(3);
        assert_has(&outcome.stdout, "Calls denied: 1.");

        scene.user_settings(json!({ "allow": ["bash:touch"] }));
        scene.script_calls([bash("touch done")]);
        eval(&scene, &[]).run().success();
    }
}

#[test]
fn a_failure_of_the_server_is_not_counted_even_if_only_a_child_met_it() {
    for chapter in from(29) {
        let scene = scene_with_task(chapter);
        scene.script([unavailable()]);
        scene.script_calls([spawn_agent("explorer", "Look.")]);
        scene.model.script_for(EXPLORER, [unavailable()]);
        scene.script_calls([write("done", "")]);

        let outcome = eval(&scene, &["--trials", "3", "--json"]).yolo().run().exits(1);

        let reports = reports(&outcome);
        assert_has(reports[0]["detail"].as_str().unwrap(), "not today");
        let all = &reports[3]["all"];
        assert_eq!([&all["passed"], &all["failed"], &all["void"]], [1, 0, 2]);
        assert_eq!(all["steps"], json!({ "mean": 2.0, "deviation": null }));
    }
}

#[test]
fn running_out_of_steps_or_of_room_is_the_agents_own_and_the_check_still_decides() {
    for chapter in from(29) {
        let scene = scene_with_task(chapter);
        scene.script([write("done", ""), read("given.txt"), overflow()]);
        let flags = ["--trials", "3", "--max-steps", "1", "--profile", "minimal", "--json"];

        let reports = reports(&eval(&scene, &flags).yolo().run().exits(3));

        let outcomes: Vec<&Value> = reports[..3].iter().map(|trial| &trial["outcome"]).collect();
        assert_eq!(outcomes, ["passed", "failed", "failed"]);
    }
}

#[test]
fn a_server_that_is_down_or_a_wrong_key_ends_the_run_with_what_was_measured() {
    for chapter in from(29) {
        for (failure, requests, status) in [(unavailable(), 3, 1), (http_error(401, "no"), 1, 2)] {
            let scene = scene_with_task(chapter);
            scene.script([say("Done."), failure.forever()]);

            let outcome = eval(&scene, &["--trials", "50"]).run().exits(status);

            assert_has(&outcome.stdout, "0/1");
            assert_eq!(scene.model.requests().len(), 1 + requests);
        }
    }
}

#[test]
fn ctrl_c_reports_the_finished_trials_and_not_the_one_that_it_cut_short() {
    for chapter in from(29) {
        let scene = scene_with_task(chapter);
        let gate = Gate::new();
        scene.script([say("Done."), say("Late.").held(&gate)]);
        let mut live = eval(&scene, &["--trials", "5"]).spawn();
        scene.model.wait_for_request(2);

        live.ctrl_c();

        assert_has(&live.finish().exits(130).stdout, "0/1");
        assert_eq!(scene.shell("ls -A ../tmp"), "");
    }
}

#[test]
fn a_faulty_task_is_named_before_any_request() {
    for chapter in from(29) {
        for (damage, words) in [
            ("rm tasks/z/check.sh", "z/check.sh: there is no such file"),
            ("echo >tasks/z/check.sh", "z/check.sh: it must hold some text"),
            ("yes | head -c 1100000 >tasks/z/task.md", "at most 1 MiB"),
            ("rm -r tasks/z/workspace", "z/workspace"),
            ("mkfifo tasks/z/workspace/pipe", "pipe: it is not a file"),
            ("rm -r tasks/*", "must hold 1 to 1000 task folders"),
            ("rm -r tasks", "tasks: No such file"),
        ] {
            let scene = scene_with_task(chapter);
            add_task(&scene, "z");
            scene.shell(damage);
            let reports = reports(&eval(&scene, &["--json"]).run().exits(2));
            assert_has(reports[0]["error"].as_str().unwrap(), words);
        }
    }
}

#[test]
fn a_task_saved_on_windows_runs_alone_from_its_own_folder() {
    for chapter in from(29) {
        let scene = chapter.scene();
        scene.write("task.md", "\u{feff}Look.\r\n");
        scene.write("check.sh", "\u{feff}cat >/dev/null\r\ntest -e given.txt\r\n");
        scene.write("workspace/given.txt", "");
        scene.script([say("Done.")]);
        assert_has(&scene.run(&["--eval", "."]).success().stderr, "work: passed");
    }
}

#[test]
fn flags_that_would_make_it_mean_nothing_are_refused() {
    for chapter in from(29) {
        let scene = scene_with_task(chapter);
        for flags in ["--plan", "--dry-run", "--continue", "go", "--trials 0", "--trials 101"] {
            eval(&scene, &flags.split(' ').collect::<Vec<_>>()).run().exits(2);
        }
        assert_has(&scene.run(&["--trials", "2", "go"]).exits(2).stderr, "needs --eval");
    }
}

#[test]
fn each_shipped_task_is_failed_by_doing_nothing_and_passed_by_a_solution() {
    let solutions = [
        r"for file in describe.sh sample.conf docs/manual.txt; do
            sed -E 's/(^| )timeout/\1timeout_s/' $file >new; mv new $file; done",
        r#"echo 'to=$1.bak; while [ -e "$to" ]; do to=$1.bak.$((++n)); done; cp -- "$1" "$to"' >backup.sh"#,
        r#"echo 'awk -F, "{ sum += \$2 } END { print sum }" "$1"' >total.sh"#,
    ];
    for chapter in from(29) {
        let scene = chapter.scene();
        scene.script(solutions.map(|_| say("Done.")));
        for solution in solutions {
            scene.script_calls([bash(solution)]);
        }
        let tasks = root().join("s29_evals/tasks");
        let launch = scene.launch(&["--eval", tasks.to_str().unwrap(), "--trials", "2", "--json"]);

        let reports = reports(&launch.yolo().run().exits(3));

        let outcomes: Vec<&Value> = reports[..6].iter().map(|trial| &trial["outcome"]).collect();
        assert_eq!(outcomes, ["failed", "failed", "failed", "passed", "passed", "passed"]);
    }
}

#[test]
fn a_check_whose_first_line_would_be_ignored_is_refused() {
    for chapter in from(29) {
        let scene = scene_with_task(chapter);
        scene.write("tasks/a/check.sh", "#!/bin/bash -e\ntest -e done\necho ok");
        assert_has(&eval(&scene, &[]).run().exits(2).stderr, "set -e");
    }
}

#[test]
fn a_check_that_is_a_link_is_hidden_where_it_leads() {
    for chapter in if_sandbox_works(from(29)) {
        let scene = chapter.scene_outside_tmp();
        add_task(&scene, "a");
        scene.shell("mv tasks/a/check.sh common.sh; ln -s ../../common.sh tasks/a/check.sh");
        let peek = format!("cat {}; echo looked", scene.path("common.sh").display());
        scene.script_calls([bash(&peek)]);

        eval(&scene, &["--sandbox"]).run().exits(3);

        let result = scene.model.last_request().last_result();
        assert_has(&result, "looked");
        assert_lacks(&result, "SECRET-CHECK");
    }
}

#[test]
fn a_replay_never_turns_to_the_real_model() {
    for chapter in from(29) {
        let scene = chapter.scene();
        scene.script([say("Fine.").forever()]);
        let typed = "one\n/model other\ntwo\n";
        scene.launch(&["--transcript", "../log.jsonl"]).input(typed).run().success();

        scene.launch(&["--replies", "../log.jsonl"]).input(typed).run();

        assert_eq!(scene.model.requests().len(), 2);
    }
}
