//! Goals: rounds, checks, the judge and `/goal`.

use tests::calls::*;
use tests::*;

const GOAL: [&str; 4] = ["--goal", "Make it so.", "--check", "cat made.txt"];

/// Each `goal/status`, as `status: reason`.
fn statuses(scene: &Scene) -> Vec<String> {
    let word = |data: &Value, field: &str| data[field].as_str().unwrap().to_string();
    let line = |data: &&Value| format!("{}: {}", word(data, "status"), word(data, "reason"));
    scene.log().data("goal/status").iter().map(line).collect()
}

fn rounds(scene: &Scene) -> usize {
    scene.log().data("goal/round").len()
}

#[test]
fn a_false_done_is_caught_by_the_check_and_the_model_is_shown_why() {
    for chapter in from(17) {
        let scene = chapter.scene();
        scene.write("untouched.txt", "");
        scene.script([say("DONE. All checks pass."), bash("echo yes >made.txt"), say("Made.")]);

        scene.launch(&GOAL).yolo().run().success();

        let told = scene.model.requests()[1].user_texts().remove(1);
        for part in ["Make it so.", "`cat made.txt` failed (exit code 1)", "No such file"] {
            assert_has(&told, part);
        }
        let log = scene.log();
        let round = ["goal/round", "turn/start", "turn/end", "goal/verify", "goal/check"];
        let expected = [&["goal/set"][..], &round, &round, &["goal/status"]].concat();
        assert_eq!(log.types_of(&["goal/", "turn/"]), expected);
        let mut check = log.data("goal/check")[1].clone();
        assert!(check["duration_ms"].take().is_u64());
        let evidence = json!({
            "command": "cat made.txt", "folder": scene.workspace, "exit_code": 0,
            "outcome": "exit code 0", "duration_ms": null, "output": "yes\n",
            "changed_files": ["made.txt"],
        });
        assert_eq!(check, evidence);
        assert_eq!(statuses(&scene), ["complete: the checks passed"]);
        assert_each_extends_the_last(&scene.model.requests());
        scene.assert_logs_rebuild_every_request();
    }
}

#[test]
fn every_check_runs_and_one_that_fails_or_is_killed_uses_up_the_rounds() {
    for chapter in from(17) {
        let scene = chapter.scene();
        scene.script([say("Done.").forever()]);
        let checks = ["--check", "kill -9 $$", "--check", "echo ran >>runs"];

        scene.launch(&["--goal", "Go.", "--max-rounds", "2"]).args(&checks).run().exits(3);

        assert_eq!(scene.read("runs"), "ran\nran\n");
        assert_eq!(statuses(&scene), ["blocked: the rounds ran out"]);
        let log = scene.log();
        assert_eq!(log.data("goal/check")[0]["exit_code"], Value::Null);
        assert_eq!(log.data("goal/check")[2]["changed_files"], json!([]), "a check's own file");
    }
}

#[test]
fn a_goal_has_five_rounds_and_a_spent_step_budget_only_ends_one() {
    for chapter in first_and_last(17) {
        let scene = chapter.scene();
        scene.script([write("other.txt", "").forever()]);

        scene.launch(&GOAL).args(&["--max-steps", "1"]).yolo().run().exits(3);

        assert_eq!(scene.log().turn_ends(), ["max-steps"; 5]);
    }
}

#[test]
fn a_model_that_only_talks_or_is_always_denied_is_stopped_without_its_help() {
    for chapter in from(17) {
        for reply in [say("Waiting for approval."), bash("touch made.txt")] {
            let scene = chapter.scene();
            scene.script([reply.forever()]);

            let flags = ["--max-rounds", "1000", "--max-steps", "1"];
            scene.launch(&GOAL).args(&flags).run().exits(3);

            assert_eq!(
                (rounds(&scene), statuses(&scene)),
                (3, vec!["blocked: no progress".into()])
            );
        }
    }
}

#[test]
fn the_output_of_a_check_is_bounded_and_redacted_and_it_gets_no_secrets() {
    for chapter in first_and_last(17) {
        let (scene, secret) = (chapter.scene(), "a-long-and-secret-value");
        scene.write("leak.txt", secret);
        scene.script([say("Done.").forever()]);
        let check = "echo \"[$MY_TOKEN]\"; cat leak.txt; seq 100000; false";

        let launch = scene.launch(&["--goal", "Go.", "--check", check, "--max-rounds", "2"]);
        let outcome = launch.env("MY_TOKEN", secret).run().exits(3);

        let told = scene.model.last_request().user_texts().remove(1);
        assert!(told.len() < 9_000, "{} bytes", told.len());
        ["\n[]\n", "left out", "\n100000"].iter().for_each(|part| assert_has(&told, part));
        assert_lacks(
            &(outcome.stdout + &scene.shell("cat ~/.config/harness/sessions/*/*")),
            secret,
        );
    }
}

#[test]
fn in_the_sandbox_a_check_is_confined_too() {
    for chapter in if_sandbox_works(first_and_last(17)) {
        let scene = chapter.scene();
        scene.script([say("Done.")]);

        let check = "touch inside; ! touch .harness/marker";
        scene.run(&["--sandbox", "--goal", "Go.", "--check", check]).success();

        assert!(scene.exists("inside") && !scene.exists(".harness/marker"));
    }
}

#[test]
fn without_checks_a_judge_that_can_only_look_decides_and_the_first_law_holds() {
    for chapter in from(17) {
        let scene = chapter.scene();
        scene.script([say("I made it."), write("made.txt", ""), say("Now I have.")]);
        let look = read("made.txt").and(write("marker", ""));
        scene.model.script_for(JUDGE, [look, say("NOT DONE\nNo file."), say("**DONE**\nIt is.")]);

        scene.run(&["--yolo", "--goal", "Make it so."]).success();

        let judged = scene.model.requests_for(JUDGE);
        assert_eq!(judged[0].user_texts(), ["The goal: Make it so.\n\nThe agent says: I made it."]);
        assert!(!scene.exists("marker"));
        assert_eq!(judged[0].tools.contains(&"status".into()), chapter.number >= 18);
        assert_has(&scene.model.requests_for("")[1].user_texts()[1], "No file.");
        assert_eq!(statuses(&scene), ["complete: a model judged it done"]);
        assert_each_extends_the_last(&judged[..2]);
        assert_each_extends_the_last(&scene.model.requests_for(""));
        scene.assert_logs_rebuild_every_request();
    }
}

#[test]
fn an_unclear_verdict_is_never_done() {
    for chapter in first_and_last(17) {
        let unclear = ["DONE, I think", "Not quite\nDONE", "UNDONE", ""].map(say);
        for verdict in unclear.into_iter().chain([say("DONE").cut_off(), http_error(400, "DONE")]) {
            let scene = chapter.scene();
            scene.script([say("DONE")]);
            scene.model.script_for(JUDGE, [verdict.forever()]);

            scene.run(&["--goal", "Go.", "--max-rounds", "1"]).exits(3);
        }
    }
}

#[test]
fn a_judge_can_find_a_goal_blocked() {
    for chapter in from(17) {
        let scene = chapter.scene();
        scene.script([say("I need a password.")]);
        scene.model.script_for(JUDGE, [say("BLOCKED\nOnly a person has it.")]);

        let outcome = scene.run(&["--goal", "Log in."]).exits(3);

        assert_has(&outcome.stdout, "[goal blocked: a model judged it so: Only a person has it.]");
    }
}

#[test]
fn the_wording_of_a_goal_and_of_the_claims_changes_no_event() {
    for chapter in first_and_last(17) {
        let events = |words: &str| {
            let scene = chapter.scene();
            scene.script([say(words).forever()]);
            scene.model.script_for(JUDGE, [say(&format!("NOT DONE\n{words}")), say("DONE")]);
            scene.run(&["--goal", words]).success();
            [scene.log(), scene.child_log(0)].map(|log| log.types().join(" "))
        };
        assert_eq!(events("Tidy the files."), events("BLOCKED"));
    }
}

#[test]
fn ctrl_c_in_a_turn_a_check_or_the_judge_pauses_the_goal() {
    for chapter in first_and_last(17) {
        for place in ["turn", "check", "judge"] {
            let (scene, gate) = (chapter.scene(), Gate::new());
            let tether = scene.tether("../tether");
            let slow = tether.around("sleep 300");
            scene.script([if place == "turn" { bash(&slow) } else { say("Done.") }]);
            scene.model.script_for(JUDGE, [say("DONE").held(&gate)]);
            let checks = ["--check", &slow, "--check", "touch marker"];
            let checks = if place == "judge" { &[][..] } else { &checks };

            let mut live = scene.launch(&["--yolo", "--goal", "Go."]).args(checks).spawn();
            if place == "judge" {
                gate.wait_for(1)
            } else {
                tether.wait_until_started()
            }
            live.ctrl_c();
            live.wait().exits(130);

            assert_eq!(statuses(&scene), ["paused: cancelled"], "in the {place}");
            assert!(!scene.exists("marker"));
        }
    }
}

#[test]
fn a_failed_request_pauses_the_goal_and_only_a_person_takes_it_up_again() {
    for chapter in from(17) {
        let scene = chapter.scene();
        scene.script([http_error(400, "out of order"), say("Hello.")]);
        scene.launch(&GOAL).run().exits(1);
        scene.run(&["--continue", "Say hello."]).success();
        assert_eq!((rounds(&scene), scene.log().data("goal/check").len()), (1, 0));

        scene.script_calls([write("made.txt", "")]);
        let input = "/goal\n/goal resume\n/goal resume\n";
        let outcome = scene.launch(&["--continue"]).yolo().input(input).run().success();

        assert_has(&outcome.stdout, "paused (the turn failed), 1 of 5 rounds used");
        assert_has(&outcome.stderr, "stored check: cat made.txt");
        assert_has(&outcome.stdout, "The goal is complete.");
    }
}

#[test]
fn the_goal_command_shows_and_sets_a_goal_and_resume_gives_it_more_rounds() {
    for chapter in from(17) {
        let scene = chapter.scene();
        scene.script([say("No."), write("made.txt", ""), say("Yes."), say("Hello.")]);
        let input = "/goal\n/goal Make it so.\n/goal\n/goal resume\nSay hello.\n";

        let launch = scene.launch(&["--check", "cat made.txt", "--max-rounds", "1"]);
        let outcome = launch.yolo().input(input).run().success();

        assert_has(&outcome.stdout, "There is no goal.");
        assert_has(&outcome.stdout, "goal: Make it so.\nblocked (the rounds ran out), 1 of 1");
        assert_eq!(statuses(&scene)[1..], ["active: by the user", "complete: the checks passed"]);
        assert_eq!((rounds(&scene), scene.log().turn_ends().len()), (2, 3));
    }
}

#[test]
fn a_pause_that_is_typed_during_a_round_makes_it_the_last() {
    for chapter in first_and_last(17) {
        let (scene, gate) = (chapter.scene(), Gate::new());
        scene.script([say("Working.").held(&gate)]);

        let mut live = scene.launch(&["--check", "false"]).terminal();
        live.type_line("/goal Make it so.");
        gate.wait_for(1);
        live.type_line("/goal pause");
        live.wait_for("(queued");
        gate.open();
        live.wait_for("[goal paused");
        live.finish().success();

        assert_eq!(statuses(&scene), ["paused: by the user"]);
    }
}

/// Leaves a log whose goal is active, and was in its second round of two.
fn crash_in_the_last_round(scene: &Scene, check: &str) {
    let gate = Gate::new();
    scene.script([say("Not yet."), say("").held(&gate)]);
    let live = scene.launch(&["--goal", "Go.", "--check", check, "--max-rounds", "2"]).spawn();
    gate.wait_for(1);
    live.signal(Signal::KILL);
    live.wait();
}

#[test]
fn after_a_crash_a_stored_check_is_shown_and_runs_only_once_the_goal_is_resumed() {
    for chapter in between(17, 22) {
        let scene = chapter.scene();
        crash_in_the_last_round(&scene, "touch ran; test -f made");
        scene.shell("rm ran; touch made");
        scene.script([say("Hello."), say("Done.")]);

        let outcome = scene.launch(&["--continue"]).input("hello\n").run().success();
        assert_has(&outcome.stderr, "check: touch ran");
        assert!(!scene.exists("ran"));

        scene.launch(&["--continue"]).input("/goal resume\n").run().success();
        assert_eq!(statuses(&scene).pop().unwrap(), "complete: the checks passed");
    }
}

#[test]
fn a_stored_check_neither_runs_nor_passes_in_a_run_that_changes_nothing() {
    for chapter in first_and_last(17) {
        for flag in ["--plan", "--dry-run"] {
            let scene = chapter.scene();
            scene.script([http_error(400, "out of order"), say("Done.")]);
            scene.run(&["--goal", "Go.", "--check", "touch marker", "--max-rounds", "1"]).exits(1);

            scene.launch(&["--continue", flag]).input("/goal resume\n").run().success();

            assert!(!scene.exists("marker"));
            assert_eq!(statuses(&scene).pop().unwrap(), "blocked: the rounds ran out");
        }
    }
}

#[test]
fn flags_that_would_leave_a_check_unrun_are_wrong_usage() {
    for chapter in from(17) {
        let scene = chapter.scene();
        for flags in [
            &["--goal", "Go.", "a task"][..],
            &["--check", "true", "a task"],
            &["--check", "true", "--continue"],
            &["--goal", " "],
            &["--goal", "Go.", "--check", ""],
            &["--goal", "Go.", "--max-rounds", "0"],
            &["--goal", "Go.", "--check", "true", "--plan"],
            &["--goal", "Go.", "--check", "true", "--dry-run"],
        ] {
            scene.run(flags).exits(2);
        }
        assert!(scene.log_paths().is_empty());
    }
}

#[test]
fn a_guess_at_how_to_stop_a_goal_does_not_set_one() {
    for chapter in first_and_last(17) {
        let scene = chapter.scene();
        let outcome = scene.launch(&[]).input("/goal stop\n/goal resume please\n").run().success();
        assert_has(&outcome.stdout, "type /goal pause");
        assert!(scene.log().data("goal/set").is_empty());
    }
}

#[test]
fn the_same_goal_again_keeps_its_checks_and_another_goal_does_not() {
    for chapter in from(17) {
        let scene = chapter.scene();
        scene.script([say("Done.").forever()]);
        scene.model.script_for(JUDGE, [say("DONE").forever()]);
        scene.run(&GOAL).exits(3);

        let again = scene.run(&["--continue", "--goal", "Make it so."]).exits(3);

        assert_has(&again.stderr, "stored check: cat made.txt");
        assert!(scene.model.requests_for(JUDGE).is_empty());
        scene.run(&["--continue", "--goal", "Something else."]).success();
    }
}

#[test]
fn the_same_goal_again_is_judged_where_its_checks_cannot_run() {
    for chapter in from(17) {
        for flag in ["--plan", "--dry-run"] {
            let scene = chapter.scene();
            scene.script([say("Done.").forever()]);
            scene.model.script_for(JUDGE, [say("DONE")]);
            scene.run(&GOAL).exits(3);

            scene.run(&["--continue", "--goal", "Make it so.", flag]).success();

            assert_eq!(scene.model.requests_for(JUDGE).len(), 1);
        }
    }
}

#[test]
fn the_person_is_told_why_a_judge_failed() {
    for chapter in from(17) {
        let scene = chapter.scene();
        scene.script([say("Done.")]);
        scene.model.script_for(JUDGE, [http_error(401, "no such key")]);
        let outcome = scene.run(&["--goal", "Make it so.", "--max-rounds", "1"]).exits(3);
        assert_has(&outcome.stderr, "no such key");
    }
}

#[test]
fn a_model_that_ends_its_round_while_a_job_runs_is_told_to_wait() {
    for chapter in from(17) {
        let scene = chapter.scene();
        let stop = call("job_stop", json!({ "id": 1 }));
        scene.script([background("sleep 300"), say("Waiting."), stop, say("Done.").forever()]);

        scene.launch(&GOAL).args(&["--max-rounds", "3"]).yolo().run().exits(3);

        let told = scene.model.last_request().user_paragraphs().concat();
        assert_eq!(told.matches("failed (exit code 1)").count(), 2);
        assert_eq!(told.matches("still at work").count(), 1);
    }
}

#[test]
fn a_member_that_died_with_an_earlier_process_is_not_waited_for() {
    for chapter in from(17) {
        let (scene, gate) = (chapter.scene(), Gate::new());
        scene.model.script_for(&named("ann"), [say("Seen.").held(&gate)]);
        scene.script([member("ann", "explorer"), say("Waiting.").held(&gate)]);
        let live = scene.launch(&["go"]).spawn();
        gate.wait_for(2);
        live.signal(Signal::KILL);
        live.wait();
        scene.script([say("Done.").forever()]);

        scene.launch(&GOAL).args(&["--continue"]).run().exits(3);

        let told = scene.model.last_request().user_paragraphs().concat();
        assert_has(&told, "failed (exit code 1)");
        assert!(!told.contains("still at work"), "{told}");
    }
}

#[test]
fn a_line_typed_during_a_cancelled_check_starts_no_turn() {
    for chapter in first_and_last(17) {
        let scene = chapter.scene();
        let tether = scene.tether("../tether");
        scene.script([say("Done.")]);

        // Without the team plugin, which also empties the inbox after Ctrl-C.
        let check = tether.around("sleep 300");
        let mut terminal =
            scene.launch(&["--profile", "minimal", "--check", &check]).plain().terminal();
        terminal.type_line("/goal Go.");
        tether.wait_until_started();
        terminal.type_line("Task B.");
        terminal.wait_for("queued");
        terminal.ctrl_c();
        terminal.wait_for("> ");
        terminal.finish().success();

        let log = scene.log();
        assert_eq!(log.data("user/message").last().unwrap()["text"], "Task B.");
        assert_eq!(log.data("turn/start").len(), 1);
    }
}

#[test]
fn a_check_runs_even_under_the_readonly_profile() {
    for chapter in first_and_last(17) {
        let scene = chapter.scene();
        scene.script([say("Done.")]);
        scene.run(&["--profile", "readonly", "--goal", "Go.", "--check", "touch marker"]).success();
        assert!(scene.exists("marker"));
    }
}
