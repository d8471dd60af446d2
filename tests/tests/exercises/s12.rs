//! `job_output`'s `until`.

use tests::calls::*;
use tests::*;

use crate::{require, scene_in};

fn scene() -> Scene {
    let scene = scene_in(12);
    scene.results([]);
    require(scene.model.last_request().body.contains("\"until\":"), "job_output has no `until`");
    scene_in(12)
}

fn until(text: &str, wait_s: u64) -> Reply {
    call("job_output", json!({ "id": 1, "until": text, "wait_s": wait_s }))
}

#[test]
#[ignore = "an exercise"]
fn text_that_comes_in_pieces_or_came_earlier_ends_the_wait_and_not_the_job() {
    let server = background("printf Listen; sleep 0.5; printf ing; sleep 20");
    let results = scene().results([server, until("Listening", 600), until("Listen", 600)]);
    assert_eq!(results[1..], ["[job 1: still running]\nListening"; 2]);
}

#[test]
#[ignore = "an exercise"]
fn the_time_or_the_jobs_end_still_ends_the_wait() {
    let results = scene().results([background("sleep 20"), until("Listening", 1)]);
    assert_eq!(results[1], "[job 1: still running]\n");

    let results = scene().results([background("sleep 0.5; exit 7"), until("Listening", 600)]);
    assert_eq!(results[1], "[job 1: exit code 7]\n");
}

#[test]
#[ignore = "an exercise"]
fn without_until_or_with_our_own_words_it_waits_for_the_end() {
    for wait in [wait_for_job(1, 600), until("running", 600)] {
        let results = scene().results([background("sleep 1"), wait]);
        assert_eq!(results[1], "[job 1: exit code 0]\n");
    }
}

#[test]
#[ignore = "an exercise"]
fn the_start_of_a_secret_does_not_end_the_wait() {
    let scene = scene();
    scene.write(".env", "SHOP_KEY=made-up-0123456789\n");
    let results = scene.results([background("cat .env; sleep 1"), until("made-up", 600)]);
    assert_eq!(results[1], "[job 1: exit code 0]\nSHOP_KEY=[redacted SHOP_KEY]\n");
}
