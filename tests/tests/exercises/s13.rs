//! A listener saves each result that is too long to send.

use tests::calls::*;
use tests::*;

use crate::{require, scene_in};

/// Prints about 49,000 bytes: more than a result may hold, and less than a command's capture.
const LONG: &str = "seq 10000";

/// The file that the last line of a result names.
fn saved_in(result: &str) -> Option<&str> {
    result.lines().last()?.strip_prefix("[saved in ")?.strip_suffix(']')
}

fn scene() -> Scene {
    let result = scene_in(13).result(bash(LONG));
    require(
        saved_in(&result).is_some(),
        "a long result does not end with the line [saved in PATH]",
    );
    scene_in(13)
}

#[test]
#[ignore = "an exercise"]
fn the_model_can_read_the_part_that_was_cut_from_a_result_that_is_still_bounded() {
    let scene = scene();
    let result = scene.result(bash(LONG));
    assert!(result.len() <= 30_000, "the result has {} bytes", result.len());
    let path = saved_in(&result).unwrap();
    assert!(path.starts_with(".spill/"), "{path} is not in .spill/");
    assert!(scene.read(path).starts_with(&scene.shell(LONG)), "{path} is not the whole text");
    assert_has(
        &scene.result(call("read", json!({ "path": path, "offset": 5000, "limit": 1 }))),
        "5000\t5000",
    );
}

#[test]
#[ignore = "an exercise"]
fn a_result_of_the_greatest_length_that_fits_is_left_alone() {
    let scene = scene();
    let length = 30_000 - "\n[exit code 0]".len();
    let result = scene.result(bash(&format!("printf %{length}s x")));
    assert_eq!((result.len(), saved_in(&result)), (30_000, None));
    assert!(!scene.exists(".spill"));
}

#[test]
#[ignore = "an exercise"]
fn no_file_replaces_an_earlier_one_even_of_another_process() {
    let scene = scene();
    let long = |word: &str| bash(&format!("echo {word}; {LONG}"));
    let mut results = scene.results([long("first"), long("second")]);
    results.push(scene.result(long("third")));
    for (result, word) in results.iter().zip(["first", "second", "third"]) {
        assert_eq!(scene.read(saved_in(result).unwrap()).lines().next(), Some(word));
    }
}

#[test]
#[ignore = "an exercise"]
fn the_file_holds_no_secret() {
    let scene = scene();
    scene.write(".env", "SHOP_TOKEN=not-a-real-token\n");
    let result = scene.result(bash("seq 5000; cat .env; seq 5000"));
    let saved = scene.read(saved_in(&result).unwrap());
    assert!(
        saved.contains("[redacted SHOP_TOKEN]") && !saved.contains("not-a-real-token"),
        "the file was not redacted"
    );
}

#[test]
#[ignore = "an exercise"]
fn a_file_that_cannot_be_written_leaves_the_result_as_it_was() {
    let scene = scene();
    scene.write(".spill", "a file, where the folder would go");
    let result = scene.result(bash(LONG));
    assert!(result.starts_with("1\n2\n") && result.ends_with("10000\n[exit code 0]"), "{result}");
}

#[test]
#[ignore = "an exercise"]
fn plan_mode_saves_nothing() {
    let scene = scene();
    scene.model.script_for(EXPLORER, [say(&"word ".repeat(8_000))]);
    let results = scene.launch(&["--plan"]).results([spawn_agent("explorer", "Say a lot.")]);
    assert_has(&results[0], "bytes left out");
    assert!(saved_in(&results[0]).is_none() && !scene.exists(".spill"));
}
