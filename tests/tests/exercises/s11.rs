//! An unfinished task cannot be dropped.

use tests::*;

use crate::{require, scene_in};

fn scene() -> Scene {
    let results = scene_in(11).results([list(&[("t1", "pending")]), list(&[("t2", "pending")])]);
    require(is_refused(&results[1]), "a list that drops a pending task is accepted");
    scene_in(11)
}

fn list(tasks: &[(&str, &str)]) -> Reply {
    let task = |(id, status): &(&str, &str)| json!({ "id": id, "title": format!("Mend {}", id.to_uppercase()), "status": status });
    call("task_write", json!({ "tasks": tasks.iter().map(task).collect::<Vec<_>>() }))
}

fn is_refused(result: &str) -> bool {
    result.starts_with("Error: ")
}

#[test]
#[ignore = "an exercise"]
fn the_refusal_names_each_unfinished_task_that_is_missing_and_changes_nothing() {
    let scene = scene();
    let plan = [("t1", "pending"), ("t2", "in_progress"), ("t3", "completed"), ("t4", "pending")];

    let results = scene.results([list(&plan), list(&plan[3..]), list(&[])]);

    assert!(is_refused(&results[1]) && is_refused(&results[2]), "{results:#?}");
    for lost in ["t1", "Mend T1", "t2", "Mend T2"] {
        assert_has(&results[1], lost);
    }
    assert_lacks(&results[1], "t3");
    assert_lacks(&results[1], "t4");
    assert_eq!(scene.log().data("task/write").len(), 1);
}

#[test]
#[ignore = "an exercise"]
fn a_task_may_move_be_renamed_and_be_dropped_once_it_has_ended() {
    let renamed = json!({ "tasks": [{ "id": "t1", "title": "Ship", "status": "pending" }] });
    let results = scene().results([
        call("task_write", renamed),
        list(&[("t2", "pending"), ("t1", "pending")]),
        list(&[("t1", "completed"), ("t2", "failed")]),
        list(&[]),
    ]);
    assert!(!results.iter().any(|result| is_refused(result)), "{results:#?}");
}

#[test]
#[ignore = "an exercise"]
fn the_rule_outlives_a_compaction_and_a_restart() {
    let scene = scene();
    scene.model.script_for(SUMMARISER, [say("Planned.")]);
    scene.script_calls([list(&[("t1", "pending")])]);
    scene.launch(&[]).input("Plan.\n/compact\n").run().success();

    let results = scene.launch(&["--continue"]).results([list(&[("t2", "pending")])]);

    assert!(is_refused(&results[0]), "{results:#?}");
    assert_has(&results[0], "Mend T1");
}
