//! Every demo runs anywhere, the same way, and leaves nothing behind.

use std::fs;
use std::sync::{LazyLock, OnceLock};

use tests::{Chapter, Launch, Outcome, Scene, all_with_prologue, each_from};

static FIRST_RUNS: LazyLock<Vec<OnceLock<Outcome>>> =
    LazyLock::new(|| all_with_prologue().iter().map(|_| OnceLock::new()).collect());

/// The demo as a reader first runs it, with no settings. All the tests share one such run.
pub fn first_run(chapter: &'static Chapter) -> &'static Outcome {
    let position = all_with_prologue().iter().position(|other| other == chapter).unwrap();
    FIRST_RUNS[position].get_or_init(|| {
        let scene = chapter.scene();
        run_tidily(&scene, scene.launch(&["--demo"]).without_model()).success()
    })
}

/// Fails if the run adds anything to the current, home or temporary folder.
fn run_tidily(scene: &Scene, launch: Launch) -> Outcome {
    let entries = || {
        let folders =
            [".", "../home", "../tmp"].map(|name| fs::read_dir(scene.path(name)).unwrap());
        folders.into_iter().flatten().map(|entry| entry.unwrap().path()).collect::<Vec<_>>()
    };
    let (before, outcome) = (entries(), launch.run());
    assert_eq!(entries(), before, "the demo left something behind");
    outcome
}

#[test]
fn a_demo_succeeds_without_settings_and_leaves_nothing_behind() {
    for chapter in each_from(0) {
        assert!(first_run(chapter).stdout.lines().count() > 3);
    }
}

#[test]
fn a_demo_prints_the_same_again_whatever_the_settings_and_surroundings() {
    for chapter in each_from(0) {
        let scene = chapter.scene();
        scene.write(".env", "LLM_PROVIDER=nonsense\nnot a setting\n");
        scene.write("../AGENTS.md", "Instructions from above the temporary folder.");
        scene.write("../home/.gitconfig", "[commit]\ngpgsign = true\n[color]\nui = always\n");
        let launch = scene.launch(&["--demo"]).env("LLM_PRICES", "1,2,3").env("TZ", "Asia/Tokyo");

        let again = run_tidily(&scene, launch).success();

        let first = first_run(chapter);
        assert_eq!((&again.stdout, &again.stderr), (&first.stdout, &first.stderr));
        assert_eq!(scene.model.requests().len(), 0);
    }
}

#[test]
fn a_demo_ends_quietly_and_tidily_on_a_closed_pipe() {
    for chapter in each_from(0) {
        let scene = chapter.scene();
        let outcome = run_tidily(&scene, scene.launch(&["--demo"]).unread());
        assert!(first_run(chapter).stderr.starts_with(&outcome.stderr), "{}", outcome.stderr);
        assert!(matches!(outcome.code, Some(0 | 141)), "exit status {:?}", outcome.code);
    }
}
