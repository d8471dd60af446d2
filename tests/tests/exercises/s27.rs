//! A server that has died is started again at the next call.

use tests::mcp::{configure, echo, entry, heard};
use tests::*;

use crate::{require, scene_in};

const DIES_ON_REQUEST: &str =
    r#"on_call() { [ "$word" != die ] || exit 1; text "you said $word"; }"#;

fn count(scene: &Scene, method: &str) -> usize {
    heard(scene).iter().filter(|message| message["method"] == method).count()
}

#[test]
#[ignore = "an exercise"]
fn the_fatal_call_is_not_sent_again_and_the_next_ones_share_one_new_server() {
    let scene = scene_in(27);
    configure(&scene, entry(DIES_ON_REQUEST));
    let results = scene.results([echo("die"), echo("one"), echo("two")]);
    require(results[1].contains("you said one"), "a server that has died is not started again");

    assert_has(&results[0], "Error");
    assert_has(&results[2], "you said two");
    assert_eq!((count(&scene, "initialize"), count(&scene, "tools/call")), (2, 3));
}

#[test]
#[ignore = "an exercise"]
fn a_server_that_cannot_start_again_gives_its_reason() {
    let scene = scene_in(27);
    let once = "if [ -e started ]; then echo 'no database' >&2; exit 3; fi; touch started";
    configure(&scene, entry(&format!("{once}; {DIES_ON_REQUEST}")));
    let results = scene.results([echo("die"), echo("one")]);
    require(
        results[1].contains("no database"),
        "a failed restart does not give the server's reason",
    );
    assert_has(&results[1], "Error");
}
