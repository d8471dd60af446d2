//! Logs that the released s23 wrote, on each protocol, still rebuild the bodies that it sent.

use std::fs;

use tests::*;

const LOGS: [(&str, Protocol); 3] = [
    ("s23-chat", Protocol::Chat),
    ("s23-messages", Protocol::Messages),
    ("s23-responses", Protocol::Responses),
];

fn fixture(name: &str) -> String {
    fs::read_to_string(root().join("tests/fixtures/logs").join(name)).unwrap()
}

/// Puts a stored log in the workspace as `log`, and gives the bodies that were sent for it.
fn stage(scene: &Scene, name: &str) -> Vec<String> {
    scene.write("log", fixture(&format!("{name}.jsonl")));
    fixture(&format!("{name}.requests.jsonl")).lines().map(String::from).collect()
}

#[test]
fn a_released_log_with_reasoning_and_calls_rebuilds_its_requests() {
    for chapter in from(5) {
        let scene = chapter.scene();
        for (name, _) in LOGS {
            let sent = stage(&scene, name);
            assert_eq!(scene.rebuilt_requests("log"), sent, "in {name}");
        }
    }
}

#[test]
fn a_released_log_with_a_summary_and_a_mount_rebuilds_its_requests() {
    for chapter in from(10) {
        let scene = chapter.scene();
        for (name, _) in LOGS {
            let sent = stage(&scene, &format!("{name}-compacted"));
            assert_eq!(scene.rebuilt_requests("log"), sent, "in {name}-compacted");
        }
    }
}

#[test]
fn a_released_log_that_is_resumed_rebuilds_both_its_old_requests_and_the_next() {
    for chapter in first_and_last(5) {
        for (name, protocol) in LOGS {
            let scene = chapter.scene();
            let mut sent = stage(&scene, name);
            scene.script([say("Resumed.")]);
            let launch = scene.launch(&["--resume", "log", "go on"]).protocol(protocol);
            launch.env("LLM_EFFORT", "high").run().success();

            let request = scene.model.last_request();
            assert_eq!(request.results().len(), 4);
            sent.push(request.body);
            assert_eq!(scene.rebuilt_requests("log"), sent, "in {name}");
        }
    }
}
