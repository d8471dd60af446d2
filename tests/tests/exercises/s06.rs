//! `--turn-tokens`, a budget for each turn.

use tests::*;

use crate::{require, scene_in};

fn scene() -> Scene {
    let scene = scene_in(6);
    let probe = scene_in(6).run(&["--turn-tokens", "100"]);
    require(!probe.stderr.contains("--turn-tokens is unknown"), "s06 has no flag --turn-tokens");
    scene
}

/// Fifty tokens in all.
fn costly(reply: Reply) -> Reply {
    reply.usage(40, 30, 10)
}

#[test]
#[ignore = "an exercise"]
fn the_step_that_reaches_the_budget_is_finished_and_is_the_last() {
    for (budget, steps) in [("1", 1), ("100", 2), ("101", 3)] {
        let scene = scene();
        scene.script([costly(bash("echo step >> steps")).forever()]);

        let outcome = scene.run(&["--yolo", "--turn-tokens", budget, "go"]).exits(3);

        assert_has(&outcome.stderr, "--turn-tokens");
        assert_eq!(scene.read("steps").lines().count(), steps, "with a budget of {budget}");
        let log = scene.log();
        assert_eq!(log.types_of(&["step/"]), ["step/start", "step/end"].repeat(steps));
        assert_eq!(log.turn_ends(), ["turn-tokens"]);
    }
}

#[test]
#[ignore = "an exercise"]
fn a_turn_that_ends_anyway_keeps_its_reason() {
    for (reply, reason, status) in
        [(say("Done."), "natural-stop", 0), (say("Do").cut_off(), "max-tokens", 3)]
    {
        let scene = scene();
        scene.script([costly(reply)]);
        scene.run(&["--turn-tokens", "1", "go"]).exits(status);
        assert_eq!(scene.log().turn_ends(), [reason]);
    }
}

#[test]
#[ignore = "an exercise"]
fn the_next_turn_has_a_whole_budget() {
    let scene = scene();
    scene.script([bash("true"), bash("true"), bash("true"), say("Done.")].map(costly));
    scene.launch(&["--yolo", "--turn-tokens", "100"]).input("go\ngo on\n").run().success();
    assert_eq!(scene.log().turn_ends(), ["turn-tokens", "natural-stop"]);
}

#[test]
#[ignore = "an exercise"]
fn the_budget_is_a_whole_number_above_zero() {
    for budget in ["0", "many"] {
        scene().run(&["--turn-tokens", budget]).exits(2);
    }
}
