//! A section from `$HOME/.agents/AGENTS.md`.

use tests::*;

use crate::{require, scene_in};

const PERSONAL: &str = "../home/.agents/AGENTS.md";

fn scene() -> Scene {
    let probe = scene_in(7);
    probe.write(PERSONAL, "Be terse.");
    let shown = probe.run(&["--show-prompt"]).success().stdout;
    require(shown.contains("Be terse."), "the prompt lacks the text of $HOME/.agents/AGENTS.md");
    scene_in(7)
}

#[test]
#[ignore = "an exercise"]
fn it_stands_between_the_harness_and_the_project() {
    let scene = scene();
    let built_in = scene.run(&["--plan", "--show-prompt"]).success().stdout;
    scene.write(PERSONAL, "Be terse.");
    scene.write("AGENTS.md", "Use tabs.");

    scene.launch(&["--plan"]).results([]);

    let system = scene.model.last_request().system;
    let (before, after) = system.split_once("Be terse.").expect(&system);
    assert_has(before, built_in.trim());
    assert_has(after, "Use tabs.");
}

#[test]
#[ignore = "an exercise"]
fn a_missing_or_blank_file_leaves_no_trace() {
    let scene = scene();
    let without = scene.run(&["--show-prompt"]).success();
    assert_lacks(&without.stderr, "warning");
    assert!(without.stdout.ends_with("a git repository.\n"), "{without}");
    scene.write(PERSONAL, " \n\n");
    assert_eq!(scene.run(&["--show-prompt"]), without);
}

#[test]
#[ignore = "an exercise"]
fn a_file_that_cannot_be_read_is_a_warning() {
    let scene = scene();
    let without = scene.run(&["--show-prompt"]).success();
    std::fs::create_dir_all(scene.path(PERSONAL)).unwrap();
    let outcome = scene.run(&["--show-prompt"]).success();
    assert_has(&outcome.stderr, ".agents/AGENTS.md");
    assert_eq!(outcome.stdout, without.stdout);
}

#[test]
#[ignore = "an exercise"]
fn an_edit_waits_for_the_next_process() {
    let scene = scene();
    scene.write(PERSONAL, "Be terse.");

    scene.results([bash(&format!("echo 'Be chatty.' > {PERSONAL}"))]);

    assert_each_extends_the_last(&scene.model.requests());
    scene.launch(&["--continue"]).results([]);
    assert_has(&scene.model.last_request().system, "Be chatty.");
}
