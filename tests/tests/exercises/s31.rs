//! `/tidy` clears the old results now.

use tests::calls::*;
use tests::*;

use crate::{require, scene_in};

#[test]
#[ignore = "an exercise"]
fn tidy_clears_every_long_result_once_and_each_can_be_read_again() {
    let scene = scene_in(31);
    scene.write("a", "a line of a\n".repeat(100));
    scene.results([read("a"), glob("*")]);
    let again = computed(|request| {
        let cleared = request.results().remove(0);
        read(cleared.rsplit(' ').next().unwrap().trim_end_matches(']'))
    });
    scene.script_calls([again]);

    let outcome = scene.launch(&["--continue"]).input("/tidy\n/tidy\nGo on.\n").run().success();

    require(!outcome.stderr.contains("no command /tidy"), "there is no command /tidy");
    let results = scene.model.last_request().results();
    assert_has(&results[0], "Cleared");
    assert_eq!(results[1], "a");
    assert_has(&results[2], "a line of a");
    assert_eq!(scene.log().data("context/clear").len(), 1);
    scene.assert_logs_rebuild_every_request();
}
