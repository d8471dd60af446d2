//! A model that makes the same call again and again.

use tests::calls::*;
use tests::*;

/// How many notes about repetition each request held.
fn notes(scene: &Scene) -> Vec<usize> {
    let is_note = |text: &&String| text.starts_with("The same call");
    let count = |request: &Request| request.user_paragraphs().iter().filter(is_note).count();
    scene.model.requests().iter().map(count).collect()
}

#[test]
fn three_alike_get_one_note_and_five_end_the_turn() {
    for chapter in from(13) {
        let scene = chapter.scene();
        scene.script([read("missing.txt").forever()]);

        let outcome = scene.run(&["go"]).exits(3);

        assert_eq!(notes(&scene), [0, 0, 0, 1, 1]);
        assert_eq!(scene.log().turn_ends(), ["stuck"]);
        assert_has(&outcome.stderr, "stuck");
        assert_each_extends_the_last(&scene.model.requests());
        scene.assert_logs_rebuild_every_request();
    }
}

#[test]
fn calls_are_alike_whatever_the_spacing_and_order_of_their_arguments() {
    for chapter in from(13) {
        let scene = chapter.scene();
        let spellings = [
            r#"{"path":"a","limit":1}"#,
            r#"{ "path": "a", "limit": 1 }"#,
            r#"{"limit":1,"path":"a"}"#,
        ];

        scene.results(spellings.map(|arguments| raw_call("read", arguments)));

        assert_eq!(notes(&scene), [0, 0, 0, 1]);
    }
}

#[test]
fn calls_that_never_reach_a_tool_count_too() {
    for chapter in from(13) {
        for mistake in [call("no_such_tool", json!({})), raw_call("read", "{not json")] {
            let scene = chapter.scene();
            scene.script([mistake.forever()]);

            scene.run(&["go"]).exits(3);

            assert_eq!(notes(&scene), [0, 0, 0, 1, 1]);
        }
    }
}

#[test]
fn a_call_whose_result_changes_is_progress() {
    for chapter in from(13) {
        let scene = chapter.scene();

        scene.results(vec![bash("echo again >>tally; wc -l <tally"); 5]);

        assert_eq!(notes(&scene), [0; 6]);
    }
}

#[test]
fn another_call_starts_the_count_again_and_a_second_circle_gets_a_second_note() {
    for chapter in from(13) {
        let scene = chapter.scene();

        scene.results(["a", "a", "b", "a", "a", "a", "a", "b", "b", "b"].map(read));

        assert_eq!(notes(&scene), [0, 0, 0, 0, 0, 0, 1, 1, 1, 1, 2]);
    }
}

#[test]
fn the_conversation_goes_on_after_a_stuck_turn_with_a_fresh_count() {
    for chapter in from(13) {
        let scene = chapter.scene();
        scene.script_calls(vec![read("missing.txt"); 6]);

        scene.launch(&[]).input("go\ntry once more\n").run().success();

        assert_eq!(scene.log().turn_ends(), ["stuck", "natural-stop"]);
    }
}

#[test]
fn polling_a_job_is_not_being_stuck() {
    for chapter in from(13) {
        let scene = chapter.scene();
        let polls = vec![call("job_output", json!({ "id": 1 })); 6];

        let results = scene.results([background("sleep 300")].into_iter().chain(polls));

        assert_eq!(results[1..], ["[job 1: still running]\n"; 6]);
        assert_eq!(notes(&scene), [0; 8]);
    }
}

#[test]
fn a_stuck_subagent_is_stopped_and_its_parent_goes_on() {
    for chapter in from(13) {
        let scene = chapter.scene();
        scene.model.script_for(EXPLORER, [read("missing.txt").forever()]);

        scene.expect([(spawn_agent("explorer", "Look."), "stopped short (stuck)")]);

        assert_eq!(scene.model.requests_for(EXPLORER).len(), 5);
    }
}

#[test]
fn a_short_circle_of_calls_is_stuck_too() {
    for chapter in from(13) {
        for length in 2..=4 {
            let scene = chapter.scene();
            scene.script((0..5 * length).map(|step| read(&format!("missing{}", step % length))));

            scene.run(&["go"]).exits(3);

            assert_eq!(notes(&scene), [vec![0; 3 * length], vec![1; 2 * length]].concat());
            assert_eq!(scene.log().turn_ends(), ["stuck"]);
        }
    }
}

#[test]
fn waiting_for_a_job_that_does_not_exist_is_being_stuck() {
    for chapter in from(13) {
        let scene = chapter.scene();
        scene.script([call("job_output", json!({ "id": 7 })).forever()]);
        scene.run(&["go"]).exits(3);
        assert_eq!(scene.log().turn_ends(), ["stuck"]);
    }
}
