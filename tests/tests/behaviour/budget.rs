//! `--max-cost`.

use tests::calls::*;
use tests::*;

/// At these prices, a reply from `costly` costs a dollar.
fn within<'a>(scene: &'a Scene, dollars: &str) -> Launch<'a> {
    scene.launch(&["--max-cost", dollars]).yolo().env("LLM_PRICES", "1000,0,0")
}

fn costly(reply: Reply) -> Reply {
    reply.usage(1000, 0, 0)
}

#[test]
fn the_step_that_spends_the_budget_is_finished_and_is_the_last() {
    for chapter in from(18) {
        let scene = chapter.scene();
        scene.script([costly(bash("echo x >>tally")).forever()]);

        let outcome = within(&scene, "2.5").args(&["go"]).run().exits(3);

        assert_eq!(scene.read("tally"), "x\nx\nx\n");
        assert_has(&outcome.stdout, "[max-cost: 3 steps");
        assert_has(&outcome.stderr, "--max-cost is spent");
        scene.assert_logs_rebuild_every_request();
    }
}

#[test]
fn subagents_and_members_draw_on_the_same_budget() {
    for chapter in from(18) {
        for start in [spawn_agent("explorer", "Look."), member("ann", "explorer").and(receive())] {
            let scene = chapter.scene();
            scene.script([costly(start)]);
            scene.model.script_for(EXPLORER, [costly(read("a")).forever()]);

            let outcome = within(&scene, "3").args(&["go"]).run().exits(3);

            assert_eq!(scene.model.requests().len(), 3);
            assert_has(&outcome.stdout, "$3.0000");
        }
    }
}

#[test]
fn a_conversation_sends_nothing_more_and_a_resume_has_a_fresh_budget() {
    for chapter in from(18) {
        let scene = chapter.scene();
        scene.script([costly(say("One."))]);
        within(&scene, "1").input("one\n/unload budget\ntwo\n").run().exits(3);
        assert_eq!(scene.log().turn_ends(), ["natural-stop", "max-cost"]);

        scene.script([costly(say("Two."))]);
        within(&scene, "1").args(&["--continue"]).input("go on\n").run().success();
        assert_has(&scene.model.last_request().body, "two");
    }
}

#[test]
fn a_goal_is_paused() {
    for chapter in from(18) {
        let scene = chapter.scene();
        scene.script([costly(read("a"))]);

        within(&scene, "1").args(&["--goal", "Make it so.", "--check", "false"]).run().exits(3);

        let paused = json!({ "status": "paused", "reason": "max-cost" });
        assert_eq!(scene.log().data("goal/status"), [&paused]);
    }
}

#[test]
fn a_budget_that_cannot_be_measured_is_refused_or_stops_the_run() {
    for chapter in from(18) {
        let scene = chapter.scene();
        assert_has(&scene.run(&["--max-cost", "1", "go"]).exits(2).stderr, "LLM_PRICES");
        for dollars in ["0", "-1", "NaN", "inf", "$1", "1,5", ""] {
            assert_has(&within(&scene, dollars).run().exits(2).stderr, "dollars above 0");
        }
        assert!(!scene.exists(Scene::SESSIONS));

        let uncounted = within(&scene, "1").env("LLM_PROVIDER", "offline");
        let outcome = uncounted.args(&[r#"@read {"path":"a"}"#]).run().exits(3);
        assert_has(&outcome.stderr, "reported no tokens");
    }
}

#[test]
fn no_summary_is_paid_for_once_the_budget_is_spent() {
    for chapter in from(18) {
        let scene = chapter.scene();
        scene.script([costly(say("Noted.")).forever()]);

        let outcome = within(&scene, "1.5").input("one\ntwo\n/compact\n").run();

        assert_eq!(scene.model.requests().len(), 2);
        assert_has(&outcome.stderr, "--max-cost is spent");
        scene.assert_logs_rebuild_every_request();
    }
}
