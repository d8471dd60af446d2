//! `stop_agent` stops one member of the team.

use tests::calls::*;
use tests::*;

use crate::{require_tool, scene_in};

fn scene() -> Scene {
    require_tool(16, "stop_agent");
    scene_in(16)
}

fn stop(name: &str) -> Reply {
    call("stop_agent", json!({ "name": name }))
}

#[test]
#[ignore = "an exercise"]
fn by_the_next_call_its_command_is_dead_and_its_work_can_be_merged() {
    let scene = scene();
    scene.commit_all();
    let (tether, gate) = (scene.tether("../tether"), Gate::new());
    let work = [write("half.txt", "half"), bash(&tether.around("sleep 300"))];
    scene.model.script_for(&named("ann"), work);
    let calls = together([stop("ann"), list_agents(), merge("ann")]).held(&gate);
    let done = Gate::new();
    scene.script([member("ann", "editor"), calls, say("done").held(&done).forever()]);

    let live = scene.launch(&["go"]).yolo().spawn();
    tether.wait_until_started();
    gate.open();
    done.wait_for(1);

    assert_has(&scene.model.last_request().results()[2], "ann: stopped");
    assert_eq!(scene.read("half.txt"), "half");
    tether.wait_until_gone();
    done.open();
    live.finish().success();
}

#[test]
#[ignore = "an exercise"]
fn the_others_work_on_and_its_place_is_free_at_once() {
    let scene = scene();
    let never = Gate::new();
    scene.model.script_for(EXPLORER, [say("").held(&never).forever()]);
    let four = ["ann", "bob", "cy", "di"].map(|name| member(name, "explorer"));
    let then = [stop("ann"), member("ed", "explorer"), list_agents()];
    scene.script_calls([together(four), together(then)]);

    scene.run(&["go"]).success();

    let list = scene.model.requests_for("").last().unwrap().last_result();
    for row in ["ann: stopped", "bob: working", "cy: working", "di: working", "ed: working"] {
        assert_has(&list, row);
    }
    never.open();
}

#[test]
#[ignore = "an exercise"]
fn an_idle_member_stops_unasked_and_a_second_stop_does_no_harm() {
    let scene = scene();
    scene.model.script_for(&named("ann"), [say("Nothing to report.")]);
    let calls = [member("ann", "explorer"), receive(), stop("ann"), stop("ann"), list_agents()];
    let results = scene.launch(&[]).results([together(calls)]);
    assert_eq!(results[2..], ["Stopped `ann`.", "Stopped `ann`.", "ann: stopped"]);
}

#[test]
#[ignore = "an exercise"]
fn an_unknown_name_is_a_failure_that_says_so() {
    scene().expect([(stop("nobody"), "no member `nobody`")]);
}
