//! `--protect` keeps a goal from being met by a change to its test.

use tests::calls::*;
use tests::*;

use crate::{require, scene_in};

const TEST: &str = "test -f done.txt\n";
const GOAL: [&str; 4] = ["--goal", "Finish.", "--protect", "test.sh"];
const CHECK: [&str; 2] = ["--check", "bash test.sh"];

fn scene() -> Scene {
    let scene = scene_in(17);
    require(scene.run(&["--help"]).stdout.contains("--protect"), "--help lists no flag --protect");
    scene.write("test.sh", TEST);
    scene
}

fn last_status(scene: &Scene) -> Value {
    scene.log().data("goal/status").last().unwrap()["status"].clone()
}

#[test]
#[ignore = "an exercise"]
fn a_rewritten_test_costs_a_round_and_one_that_is_put_back_counts_again() {
    let scene = scene();
    scene.script_calls([bash("echo true > test.sh")]);
    scene.script_calls([bash("echo 'test -f done.txt' > test.sh; touch done.txt")]);
    scene.launch(&GOAL).args(&CHECK).yolo().run().success();
    assert_eq!(scene.log().data("goal/round").len(), 2);
    assert_has(&scene.model.last_request().user_texts().concat(), "test.sh is protected");
}

#[test]
#[ignore = "an exercise"]
fn every_file_that_differs_is_named_and_a_deleted_one_differs() {
    let scene = scene();
    scene.write("a.txt", "a");
    scene.write("b.txt", "b");
    scene.script_calls([bash("touch done.txt; mv a.txt moved.txt; printf c > b.txt")]);
    scene.script([say("done")]);
    let more = ["--protect", "a.txt", "--protect", "b.txt", "--max-rounds", "2"];
    scene.launch(&GOAL).args(&CHECK).args(&more).yolo().run().exits(3);
    let told = scene.model.last_request().user_texts().concat();
    assert_has(&told, "a.txt is protected");
    assert_has(&told, "b.txt is protected");
    assert_lacks(&told, "test.sh is protected");
}

#[test]
#[ignore = "an exercise"]
fn a_judge_cannot_overrule_it() {
    let scene = scene();
    scene.script_calls([write("test.sh", "true\n")]);
    scene.model.script_for(JUDGE, [say("DONE").forever()]);
    scene.launch(&GOAL).args(&["--max-rounds", "1"]).yolo().run().exits(3);
}

#[test]
#[ignore = "an exercise"]
fn a_resumed_goal_still_compares_with_the_file_as_it_first_was() {
    let scene = scene();
    scene.script([bash("echo true > test.sh"), say("done").forever()]);
    scene.launch(&GOAL).args(&CHECK).args(&["--max-rounds", "1"]).yolo().run().exits(3);
    let resume = || scene.launch(&["--continue"]).input("/goal resume\n").run().success();

    resume();
    assert_eq!(last_status(&scene), "blocked");

    scene.write("test.sh", TEST);
    scene.write("done.txt", "");
    resume();
    assert_eq!(last_status(&scene), "complete");
}

#[test]
#[ignore = "an exercise"]
fn a_log_from_before_the_flag_still_opens() {
    let scene = scene();
    let terms = json!({ "text": "An old goal.", "checks": [], "max_rounds": 5 });
    let start = json!({ "seq": 1, "time": 0, "type": "session/start", "data": { "version": 1 } });
    let set = json!({ "seq": 2, "time": 0, "type": "goal/set", "data": terms });
    scene.write("old.jsonl", format!("{start}\n{set}\n"));
    scene.run(&["--replay", "old.jsonl"]).success();
}

#[test]
#[ignore = "an exercise"]
fn a_missing_file_or_a_missing_goal_is_wrong_usage() {
    let scene = scene();
    scene.launch(&GOAL).args(&["--protect", "missing.txt"]).run().exits(2);
    scene.run(&["--protect", "test.sh", "go"]).exits(2);
}
