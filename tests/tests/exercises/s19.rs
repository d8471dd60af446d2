//! The `scratch` plugin makes a folder, and takes it away again.

use tests::*;

use crate::{require, scene_in};

fn scene() -> Scene {
    let probe = scene_in(19).launch(&[]).input("/load scratch\n").run();
    require(!probe.stderr.contains("/load takes one of"), "/load knows no plugin `scratch`");
    scene_in(19)
}

/// Loads the plugin, and leaves the conversation open.
fn loaded(scene: &Scene) -> Live {
    let mut live = scene.launch(&[]).yolo().spawn();
    live.type_line("/load scratch");
    live.wait_for("[loaded scratch]");
    live
}

#[test]
#[ignore = "an exercise"]
fn the_model_hears_of_the_folder_only_while_it_is_loaded() {
    let scene = scene();
    scene.script([say("done").forever()]);
    scene.launch(&[]).input("a\n/load scratch\nb\n/unload scratch\nc\n").run().success();
    let requests = scene.model.requests();
    assert_lacks(&requests[0].system, ".scratch");
    assert_has(&requests[1].system, ".scratch");
    assert_eq!(requests[2].system, requests[0].system);
}

#[test]
#[ignore = "an exercise"]
fn git_ignores_what_is_in_it_and_no_other_file_changes() {
    let scene = scene();
    scene.commit_all();
    let live = loaded(&scene);
    assert!(scene.path(".scratch").is_dir());
    scene.write(".scratch/try.txt", "");
    assert_eq!(scene.shell("git status --short"), "");
    live.finish().success();
}

#[test]
#[ignore = "an exercise"]
fn unloading_removes_all_that_is_in_it_but_not_what_a_link_leads_to() {
    let scene = scene();
    scene.write("src/main.rs", "");
    let mut live = loaded(&scene);
    scene.shell("mkdir .scratch/deep; touch .scratch/deep/try.txt; ln -s ../src .scratch/link");
    live.type_line("/unload scratch");
    live.wait_for("[unloaded scratch]");
    assert!(!scene.exists(".scratch") && scene.exists("src/main.rs"));
    live.type_line("/load scratch");
    live.wait_for("[loaded scratch]");
    live.finish().success();
}

#[test]
#[ignore = "an exercise"]
fn leaving_the_harness_removes_it_too() {
    let scene = scene();
    let live = loaded(&scene);
    assert!(scene.exists(".scratch"));
    live.finish().success();
    assert!(!scene.exists(".scratch"));
}

#[test]
#[ignore = "an exercise"]
fn a_folder_that_was_there_already_fails_the_load_and_is_left_as_it_was() {
    let scene = scene();
    scene.write(".scratch/mine.txt", "");
    let outcome = scene.launch(&[]).input("/load scratch\n/unload scratch\n").run().success();
    assert_has(&outcome.stderr, "`scratch` failed");
    assert_eq!(scene.shell("ls -A .scratch"), "mine.txt\n");
}

#[test]
#[ignore = "an exercise"]
fn a_run_that_changes_nothing_fails_the_load() {
    let scene = scene();
    for flag in ["--plan", "--dry-run"] {
        let outcome = scene.launch(&[flag]).input("/load scratch\n").run().success();
        assert_has(&outcome.stderr, "`scratch` failed");
        assert!(!scene.exists(".scratch"));
    }
}
