//! `scripts/diff` and `scripts/carry`, in a scratch repository of three small chapters.

use std::fs;

use tests::{Scene, all, assert_has, assert_lacks, root};

const ONE: &str = "s01_one/src/main.rs";
const TWO: &str = "s02_two/src/main.rs";
const THREE: &str = "s03_three/src/main.rs";

/// Each `main.rs` is the one before it with another last line.
fn course() -> Scene {
    let scene = all()[0].scene();
    scene.write(ONE, "first\n-\nmiddle\n-\n-\n");
    scene.write(TWO, scene.read(ONE) + "second\n");
    scene.write(THREE, scene.read(TWO) + "third\n");
    for folder in ["s01_one", "s02_two", "s03_three"] {
        scene.write(&format!("{folder}/src/same.rs"), "same\n");
        scene.write(&format!("{folder}/src/demo.rs"), format!("the show of {folder}\n"));
        scene.write(&format!("{folder}/src/demo/stage.rs"), "stage\n");
    }
    for script in ["scripts/diff", "scripts/carry"] {
        scene.write(script, fs::read(root().join(script)).unwrap());
    }
    scene.shell("chmod +x scripts/*; git init -q; git add .; git commit -qm start");
    scene
}

fn edit(scene: &Scene, name: &str, old: &str, new: &str) {
    assert_has(&scene.read(name), old);
    scene.write(name, scene.read(name).replacen(old, new, 1));
}

/// All that a command prints, and then its exit status.
fn attempt(scene: &Scene, command: &str) -> String {
    scene.shell(&format!("{command} 2>&1 && echo status 0 || echo status $?"))
}

#[test]
fn diff_shows_what_a_chapter_adds_without_its_demo_and_leaves_no_copies() {
    let scene = course();
    scene.write("s03_three/src/extra.rs", "extra\n");
    scene.write("s03_three/src/demo/stage.rs", "a wider stage\n");
    for command in
        ["scripts/diff s03", "scripts/diff s03_three/", "cd s01_one; ../scripts/diff s03"]
    {
        let diff = scene.shell(command);
        let changes =
            diff.lines().filter(|line| line.starts_with(['+', '-']) && !line.contains('/'));
        assert_eq!(changes.collect::<Vec<_>>(), ["+extra", "+third"]);
    }
    assert_has(&scene.shell("scripts/diff s03 --stat"), "2 files changed");
    assert_has(&scene.shell("scripts/diff s01"), "+first");
    assert_eq!(scene.shell("ls -A \"$TMPDIR\""), "");
}

#[test]
fn both_scripts_refuse_a_chapter_that_does_not_exist() {
    let scene = course();
    for command in ["scripts/diff", "scripts/diff s09", "scripts/carry", "scripts/carry s0"] {
        let output = attempt(&scene, command);
        assert_has(&output, "usage:");
        assert_has(&output, "status 2");
    }
    assert_has(&attempt(&scene, "scripts/carry s01 nowhere"), "not a revision\nstatus 1");
}

#[test]
fn carry_merges_an_edit_into_later_chapters_only() {
    let scene = course();
    edit(&scene, TWO, "first", "mended");
    scene.shell("scripts/carry s02");
    assert_eq!(scene.read(THREE), "mended\n-\nmiddle\n-\n-\nsecond\nthird\n");
    assert_eq!(scene.shell("git diff --name-only"), format!("{TWO}\n{THREE}\n"));
}

#[test]
fn carry_takes_nothing_from_the_prologue() {
    let scene = course();
    scene.write("s00_prologue/src/main.rs", scene.read(ONE));
    scene.commit_all();
    edit(&scene, "s00_prologue/src/main.rs", "first", "mended");
    assert_has(&attempt(&scene, "scripts/carry s00"), "nothing to carry\nstatus 2");
    assert_lacks(&scene.read(ONE), "mended");
}

#[test]
fn carry_takes_added_and_removed_files_and_the_stage_but_not_the_demo() {
    let scene = course();
    scene.write("s01_one/src/tools/an extra.rs", "extra\n");
    scene.write("s01_one/src/demo/stage.rs", "a wider stage\n");
    scene.write("s01_one/src/demo.rs", "another show\n");
    fs::remove_file(scene.path("s01_one/src/same.rs")).unwrap();

    scene.shell("scripts/carry s01");

    assert_eq!(scene.read("s03_three/src/tools/an extra.rs"), "extra\n");
    assert_eq!(scene.read("s03_three/src/demo/stage.rs"), "a wider stage\n");
    assert_eq!(scene.read("s03_three/src/demo.rs"), "the show of s03_three\n");
    assert!(!scene.exists("s03_three/src/same.rs"));
}

#[test]
fn carry_can_be_repeated_as_the_edit_is_revised_or_taken_back() {
    let scene = course();
    for (old, new) in [("first", "mended"), ("mended", "mended"), ("mended", "better")] {
        edit(&scene, ONE, old, new);
        scene.shell("scripts/carry s01");
        assert_eq!(scene.read(THREE), format!("{new}\n-\nmiddle\n-\n-\nsecond\nthird\n"));
    }
    scene.shell("git checkout -q s01_one; scripts/carry s01");
    assert_eq!(scene.shell("git status --short"), "");
}

#[test]
fn carry_starts_afresh_after_its_work_was_thrown_away() {
    let scene = course();
    for _ in 0..2 {
        edit(&scene, ONE, "first", "mended");
        scene.shell("scripts/carry s01");
        assert_has(&scene.read(THREE), "mended");
        scene.shell("git checkout -q .");
    }
}

#[test]
fn carry_takes_a_committed_edit_from_the_revision_before_it() {
    let scene = course();
    edit(&scene, ONE, "first", "mended");
    scene.shell("git commit -qam mend; scripts/carry s01 HEAD~");
    assert_has(&scene.read(THREE), "mended");
}

#[test]
fn carry_stops_at_a_conflict_and_goes_on_once_it_is_resolved() {
    let scene = course();
    edit(&scene, TWO, "middle", "centre");
    edit(&scene, THREE, "middle", "centre");
    scene.shell("git commit -qam reword");
    edit(&scene, ONE, "middle", "mended middle");

    let output = attempt(&scene, "scripts/carry s01");
    assert_has(&output, &format!("conflict in {TWO}"));
    assert_has(&output, "scripts/carry s02\nstatus 1");
    assert_has(&attempt(&scene, "scripts/carry s02"), "conflict markers remain");
    assert_lacks(&scene.read(THREE), "mended");

    scene.write(TWO, "first\n-\nmended centre\n-\n-\nsecond\n");
    scene.shell("scripts/carry s02");
    assert_eq!(scene.read(THREE), "first\n-\nmended centre\n-\n-\nsecond\nthird\n");
}

#[test]
fn carry_never_removes_a_file_that_a_later_chapter_changed() {
    let scene = course();
    fs::remove_file(scene.path(ONE)).unwrap();
    assert_has(&attempt(&scene, "scripts/carry s01"), &format!("conflict in {TWO}"));
    assert_has(&scene.read(TWO), "second");
}
