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

const WHAT_CHANGED: &str = "\
| [`a.rs`](src/a.rs) | A table in another section |

## What changed

| File | The idea |
|---|---|
| [`z.rs`](src/z.rs), [`agent/turn.rs`](src/agent/turn.rs) | Used by [`b.rs`](src/b.rs) |
| [`same.rs`](src/same.rs) | Unchanged |

| File | What applies it |
|---|---|
| [`y.rs`](src/y.rs) | |
| [`main.rs`](src/main.rs), [`z.rs`](src/z.rs) | |

| Supporting code | |
|---|---|
| [`cli.rs`](src/cli.rs), [`os/disk.rs`](src/os/disk.rs), [`os/gone.rs`](src/os/gone.rs) | |

## Why this design

| [`b.rs`](src/b.rs) | A table in another section |
";

/// s03 has a README, lesson files that each hold their own name, and supporting code.
fn guided_course() -> Scene {
    let scene = course();
    scene.write("s03_three/README.md", WHAT_CHANGED);
    for name in ["a", "b", "y", "z", "agent/turn"] {
        scene.write(&format!("s03_three/src/{name}.rs"), format!("{name}\n"));
    }
    scene.write("s02_two/src/cli.rs", "//! Reads flags.\n\nold flag\n");
    scene.write("s03_three/src/cli.rs", "//! Reads flags.\n\nflag\nanother flag\n");
    let disk = "//! A write to `a.txt` is whole\n//! or absent. It renames.\n\ndisk\n";
    scene.write("s03_three/src/os/disk.rs", disk);
    scene.write("s02_two/src/os/gone.rs", "//! Was here.\n");
    scene
}

/// The added lines and the script's own.
fn outline(diff: &str) -> Vec<&str> {
    diff.lines().filter(|line| line.starts_with(['+', '#']) && !line.starts_with("+++")).collect()
}

#[test]
fn diff_follows_the_readme_marks_the_end_of_the_idea_and_folds_the_supporting_code() {
    let diff = guided_course().shell("scripts/diff s03");
    let expected = [
        "# Lines added: 2 for the idea, 4 to apply it, and 6 of supporting code (folded).",
        "+z",
        "+agent/turn",
        "# ======== The idea is now whole. What follows applies it. ========",
        "+y",
        "+third",
        "+a",
        "+b",
        "# Supporting code: you can trust each file's promise and go on. --all shows the code.",
        "# folded: src/cli.rs (+2 -1) Reads flags.",
        "# folded: src/os/disk.rs (+4 -0) A write to `a.txt` is whole or absent.",
        "# folded: src/os/gone.rs (+0 -1) Was here.",
    ];
    assert_eq!(outline(&diff), expected);
}

#[test]
fn diff_folds_what_the_page_names_and_no_folder_by_itself() {
    let scene = guided_course();
    scene.write("s03_three/src/os/unnamed.rs", "unnamed\n");
    assert_has(&scene.shell("scripts/diff s03"), "\n+unnamed\n");
    edit(&scene, "s03_three/README.md", "[`os/gone.rs`](src/os/gone.rs)", "[](src/a.rs)");
    let diff = scene.shell("scripts/diff s03");
    assert_has(&diff, "# folded: src/a.rs (+1 -0)");
    assert_has(&diff, "\n-//! Was here.\n");
}

#[test]
fn diff_with_all_ends_with_the_supporting_code_and_the_demo() {
    let diff = guided_course().shell("scripts/diff s03 --all");
    let lines = outline(&diff);
    assert_eq!(lines[7..10], ["+b", "+flag", "+another flag"]);
    assert_eq!(lines[lines.len() - 2..], ["+disk", "+the show of s03_three"]);
    assert_has(&diff, "-//! Was here.");
    assert_lacks(&diff, "folded");
}

#[test]
fn diff_gives_git_its_options_and_keeps_a_list_clean() {
    let scene = guided_course();
    assert_has(&scene.shell("scripts/diff s03 --stat"), "6 files changed");
    assert_has(&scene.shell("scripts/diff s03 --stat --all"), "10 files changed");
    let names = scene.shell("scripts/diff s03 --name-only 2>/dev/null");
    let names = names.replace("s03_three/src/", "");
    assert_eq!(names, "z.rs\nagent/turn.rs\ny.rs\nmain.rs\na.rs\nb.rs\n");
    assert_lacks(&scene.shell("scripts/diff s03 -U0"), "\n second");
    assert_has(&attempt(&scene, "scripts/diff s03 --no-such-option"), "status 1\n");
}

#[test]
fn diff_compares_neither_the_prologue_nor_s01_with_anything() {
    let scene = course();
    scene.write("s00_zero/src/main.rs", "first\n");
    for chapter in ["s00", "s01"] {
        assert_has(&scene.shell(&format!("scripts/diff {chapter}")), "+first");
    }
}

#[test]
fn diff_ends_quietly_when_its_reader_does() {
    let scene = course();
    scene.write("s03_three/src/long.rs", "more than a pipe holds\n".repeat(50_000));
    let output = attempt(&scene, "bash -o pipefail -c 'scripts/diff s03 | head -n 0'");
    assert_eq!(output, "status 0\n");
    assert_eq!(scene.shell("ls -A \"$TMPDIR\""), "");
}

#[test]
fn diff_is_coloured_and_paged_on_a_terminal_only() {
    let scene = guided_course();
    let command = "export TERM=xterm GIT_PAGER='sed s/^/paged:/'; scripts/diff s03";
    let shown =
        scene.launch_program("true".into()).within(command).terminal().wait().success().stdout;
    assert_has(&shown, "paged:\u{1b}[32m+");
    assert_has(&shown, "paged:\u{1b}[1;33m# ======== The idea");
    let piped = scene.shell(command);
    assert_lacks(&piped, "paged:");
    assert_lacks(&piped, "\u{1b}");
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
