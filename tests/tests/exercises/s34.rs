//! `@diff` attaches the uncommitted changes.

use tests::*;

use crate::{require, scene_in};

#[test]
#[ignore = "an exercise"]
fn it_attaches_the_changes_but_no_secret_and_only_for_the_whole_word() {
    let scene = scene_in(34);
    scene.write("a", "old\n");
    scene.write(".env", "MY_TOKEN=first-horse-7\n");
    scene.commit_all();
    scene.write("a", "a new line\ncorrect-horse-7\n");
    scene.write(".env", "MY_TOKEN=correct-horse-7\nleaked\n");
    scene.script([say("Seen.").forever()]);

    scene.launch(&[]).input("Ask @different people.\nReview @diff, please.\n").run().success();

    let requests = scene.model.requests();
    require(requests[1].body.contains("+a new line"), "@diff attaches nothing");
    assert_lacks(&requests[0].body, "a new line");
    assert!(!requests[1].body.contains("horse-7") && !requests[1].body.contains("leaked"));
    scene.assert_logs_rebuild_every_request();
}

#[test]
#[ignore = "an exercise"]
fn outside_a_repository_the_person_is_told_and_the_message_is_sent() {
    let scene = scene_in(34);
    scene.script([say("Seen.")]);
    let outcome = scene.run(&["Review @diff"]).success();
    require(
        outcome.stderr.contains("not attached"),
        "@diff says nothing where there is no repository",
    );
    assert_has(&outcome.stdout, "Seen.");
}
