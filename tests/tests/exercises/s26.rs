//! `/rewind N PATH` puts back one file or folder.

use tests::*;

use crate::{require, scene_in};

/// Runs one turn that changes four files, and then types `lines`.
fn after_a_turn(lines: &str) -> (Scene, Outcome) {
    let scene = scene_in(26);
    scene.shell("mkdir doc; echo old | tee doc/a 'two words' > doc.txt");
    scene.script_calls([bash("echo new | tee doc/a doc/b 'two words' > doc.txt")]);
    let outcome = scene.launch(&[]).yolo().input(format!("go\n{lines}\n")).run().success();
    require(!outcome.stderr.contains("there is no checkpoint"), "/rewind takes no path");
    (scene, outcome)
}

#[test]
#[ignore = "an exercise"]
fn only_the_named_file_is_put_back_and_named_to_the_model() {
    let (scene, _) = after_a_turn("/rewind 1 two words");
    assert_eq!(scene.shell("cat 'two words' doc.txt doc/*"), "old\nnew\nnew\nnew\n");
    let told = scene.log().data("user/message").last().unwrap()["text"].to_string();
    assert_has(&told, "two words");
    assert_lacks(&told, "doc");
}

#[test]
#[ignore = "an exercise"]
fn a_folder_covers_the_files_in_it_and_not_those_whose_names_start_alike() {
    for folder in ["doc", "doc/"] {
        let (scene, _) = after_a_turn(&format!("/rewind 1 {folder}"));
        assert_eq!(scene.shell("cat doc/* doc.txt"), "old\nnew\n");
    }
}

#[test]
#[ignore = "an exercise"]
fn it_can_be_undone_like_any_rewind() {
    let (scene, _) = after_a_turn("/rewind 1 doc\n/rewind");
    assert_eq!(scene.shell("cat doc/*"), "new\nnew\n");
}

#[test]
#[ignore = "an exercise"]
fn a_path_that_was_not_changed_is_a_warning_and_takes_no_snapshot() {
    let (scene, outcome) = after_a_turn("/rewind 1 misspelt");
    assert_has(&outcome.stderr, "misspelt");
    assert_eq!(scene.log().data("checkpoint/start").len(), 1);
    assert_eq!(scene.read("doc.txt"), "new\n");
}
