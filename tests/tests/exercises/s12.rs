//! The `job_wait` tool.

use tests::calls::*;
use tests::*;

use crate::{require_tool, scene_in};

fn scene() -> Scene {
    require_tool(12, "job_wait");
    scene_in(12)
}

fn wait(id: u64, timeout_s: u64) -> Reply {
    call("job_wait", json!({ "id": id, "timeout_s": timeout_s }))
}

#[test]
#[ignore = "an exercise"]
fn it_returns_when_the_job_ends_and_the_notice_still_comes_once() {
    let scene = scene();
    let calls = [background("sleep 1; echo built; exit 7"), wait(1, 600), wait(1, 600)];

    let results = scene.launch(&["--allow", "bash"]).results(calls);

    assert_eq!(results[1..], ["[job 1: exit code 7]\nbuilt\n"; 2]);
    let told = scene.model.last_request().user_texts().concat();
    assert_eq!(told.matches("ended: exit code 7").count(), 1, "{told}");
}

#[test]
#[ignore = "an exercise"]
fn when_the_time_is_up_the_job_goes_on() {
    let scene = scene();
    let output = call("job_output", json!({ "id": 1 }));
    let results = scene.results([background("sleep 300"), wait(1, 1), output]);
    assert_eq!(results[1..], ["[job 1: still running]\n"; 2]);
}

#[test]
#[ignore = "an exercise"]
fn ctrl_c_ends_the_wait_and_not_the_job() {
    let scene = scene();
    let latch = scene.latch("latch");
    scene.script([background(&latch.command()), wait(1, 600), say("It ended.")]);
    let mut live = scene.launch(&[]).yolo().terminal();
    live.type_line("go");
    live.wait_for("job_wait");

    live.ctrl_c();
    live.wait_for("[cancelled");

    latch.release();
    live.wait_for("It ended.");
    live.wait_for("[natural-stop");
    live.finish().success();
    assert_eq!(scene.log().data("job/end")[0]["outcome"], "exit code 0");
}

#[test]
#[ignore = "an exercise"]
fn it_needs_no_approval_and_a_bad_call_is_an_error() {
    scene().launch(&["--plan"]).expect([
        (wait(9, 1), "There is no job 9"),
        (wait(9, 0), "timeout_s"),
        (wait(9, 601), "timeout_s"),
        (call("job_wait", json!({ "id": 9 })), "timeout_s"),
    ]);
}
