//! `uniq` runs unasked, and still writes nothing.

use tests::calls::*;
use tests::*;

use crate::{require, scene_in};

#[test]
#[ignore = "an exercise"]
fn uniq_runs_unasked_unless_it_could_write_or_read_what_is_closed() {
    let scene = scene_in(33);
    scene.write("a", "one\none\n");
    scene.write(".env", "A=b\n");
    let unasked = ["uniq a", "uniq -c a", "cat a | uniq -d", "uniq -ui a"];
    let asked =
        ["uniq a marker", "uniq -c a marker", "cat a | uniq - marker", "uniq .env", "uniq -w1 a"];

    let results =
        scene.launch(&[]).results([together(unasked.iter().chain(&asked).map(|line| bash(line)))]);

    require(!results[0].contains("Denied"), "`uniq a` asks");
    results[..4].iter().for_each(|result| assert_has(result, "[exit code 0]"));
    results[4..].iter().for_each(|result| assert_has(result, "Denied"));
    assert!(!scene.exists("marker"));
}
