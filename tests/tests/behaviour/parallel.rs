//! Calls that only look run together, and nothing shows which of them finished first.

use tests::calls::*;
use tests::*;

fn task(number: usize) -> String {
    format!("Task {number}.")
}

fn explorers(count: usize) -> Reply {
    together((0..count).map(|number| spawn_agent("explorer", &task(number))))
}

#[test]
fn explorers_run_together_and_at_most_eight_at_once() {
    for chapter in from(30) {
        let (scene, gate) = (chapter.scene(), Gate::new());
        scene.model.script_for(EXPLORER, [say("Seen.").held(&gate).forever()]);
        scene.script_calls([explorers(10)]);
        let live = scene.launch(&["go"]).spawn();

        gate.wait_for(8);
        assert_eq!(scene.log().data("tool/call").len(), 8);
        gate.open();

        live.finish().success();
        assert_eq!(scene.model.last_request().results(), ["Seen."; 10]);
        scene.assert_logs_rebuild_every_request();
    }
}

#[test]
fn whichever_finishes_first_the_bodies_and_the_order_of_the_log_are_the_same() {
    for chapter in from(30) {
        let mut runs = Vec::new();
        for seed in 0..6 {
            let scene = chapter.scene();
            scene.write("a", "first\n");
            let gates = [(); 4].map(|()| Gate::new());
            for (number, gate) in gates.iter().enumerate() {
                scene.model.script_for(
                    &task(number),
                    [read("a").held(gate), say(&format!("Found {number}."))],
                );
            }
            scene.script_calls([read("a").and(explorers(4)).and(grep("first", "."))]);
            let live = scene.launch(&["go"]).spawn();

            gates.iter().for_each(|gate| gate.wait_for(1));
            let mut order = [0, 1, 2, 3];
            fastrand::Rng::with_seed(seed).shuffle(&mut order);
            for (released, number) in order.into_iter().enumerate() {
                gates[number].open();
                scene.model.wait_for_request(6 + released);
            }
            live.finish().success();

            // The server numbers its calls as requests arrive, so only the lead's ids are the same.
            let folder = scene.workspace.to_str().unwrap();
            let bodies: Vec<String> = scene
                .model
                .requests_for("")
                .iter()
                .map(|request| request.body.replace(folder, ""))
                .collect();
            runs.push((bodies, scene.log().types().join(" ")));
        }
        assert!(runs.iter().all(|run| *run == runs[0]), "{runs:#?}");
        assert_has(&runs[0].0[1], "Found 3.");
    }
}

#[test]
fn a_call_that_changes_things_runs_alone_and_a_later_read_sees_its_change() {
    for chapter in from(30) {
        let scene = chapter.scene();
        scene.write("a", "one two\n");
        scene.write("b", "other\n");
        scene.expect([
            (read("a"), "one two"),
            (read("b"), "other"),
            (edit("a", "one", "1"), "Edited"),
            (edit("a", "two", "2"), "Edited"),
            (read("a"), "1 2"),
            (grep("1 2", "."), "a:1"),
            (bash("echo new > b"), "[exit code 0]"),
            (read("b"), "new"),
        ]);
    }
}

#[test]
fn what_a_batch_has_read_guards_a_later_write() {
    for chapter in from(30) {
        let scene = chapter.scene();
        scene.write("long", "line\n".repeat(4));
        scene.write("other", "line\n");
        let page = |offset| call("read", json!({ "path": "long", "offset": offset, "limit": 2 }));
        scene.expect([
            (read("other"), "line"),
            (page(1), "read on"),
            (page(3), "4\tline"),
            (bash("echo theirs > other"), ""),
            (write("other", "mine"), "changed since you read it"),
            (write("long", "mine"), "Wrote"),
        ]);
    }
}

#[test]
fn a_hook_refuses_one_call_of_a_batch_and_no_secret_leaves_in_a_result_or_a_refusal() {
    for chapter in from(30) {
        let scene = chapter.scene();
        let command = "grep -q private && { cat copy >&2; exit 2; }; true";
        scene.user_settings(json!({ "hooks": { "PreToolUse": [{ "hooks": [{ "type": "command", "command": command }] }] } }));
        scene.write(".env", "MY_TOKEN=correct-horse-7\n");
        scene.write("copy", "correct-horse-7\n");
        scene.write("private", "for nobody\n");

        scene.launch(&["--trust"]).expect([
            (read("private"), "Denied by a hook"),
            (read("copy"), "[redacted"),
            (read(".env"), "holds secrets"),
        ]);
        let body = scene.model.last_request().body;
        assert_lacks(&body, "correct-horse-7");
        assert_lacks(&body, "for nobody");
    }
}

#[test]
fn each_call_has_one_result_after_a_cancel_or_a_kill() {
    for chapter in from(30) {
        for signal in [Signal::INT, Signal::KILL] {
            let (scene, gate) = (chapter.scene(), Gate::new());
            scene.model.script_for(EXPLORER, [say("Seen.").held(&gate).forever()]);
            scene.script([explorers(3).and(bash("touch marker")), say("ok")]);
            let live = scene.launch(&["go"]).yolo().spawn();
            gate.wait_for(3);
            live.signal(signal);
            live.wait();

            scene.run(&["--continue", "And now?"]).success();

            let results = scene.model.last_request().results();
            let why = if signal == Signal::INT { "cancelled" } else { "outcome is unknown" };
            assert_eq!(results.len(), 4);
            results[..3].iter().for_each(|result| assert_has(result, why));
            assert_has(&results[3], "never started");
            assert!(!scene.exists("marker"));
        }
    }
}

#[test]
fn a_batch_that_is_repeated_counts_as_stuck() {
    for chapter in from(30) {
        let scene = chapter.scene();
        scene.script([read("a").and(read("b")).forever()]);
        scene.run(&["go"]).exits(3);
        assert_eq!(scene.log().turn_ends(), ["stuck"]);
    }
}
