//! The checker as a program: its arguments, its reports, and what it leaves behind.

use std::{fs, iter};

use tests::*;

use crate::{CHAPTERS, CHECKER, assert_fails, check, checker, scene};

#[test]
fn it_lists_the_stages_with_their_texts_and_chapters() {
    let output = std::process::Command::new(&*CHECKER).output().unwrap();
    let listing = String::from_utf8(output.stdout).unwrap();
    let rows: Vec<&str> = listing.lines().filter(|line| line.starts_with("  ")).collect();
    assert_eq!(rows.len(), CHAPTERS.len());
    for (row, chapter) in iter::zip(rows, CHAPTERS) {
        assert_has(row, &format!("after s{chapter:02}"));
        let text = fs::read_to_string(root().join(row.rsplit(' ').next().unwrap())).unwrap();
        assert_has(&text, &format!("[s{chapter:02}]"));
    }
}

#[test]
fn a_wrong_command_line_is_explained() {
    let scene = scene();
    for (arguments, reason) in [
        (&["0", "--", "true"][..], "there is no stage"),
        (&["13", "--", "true"], "there is no stage"),
        (&["--", "true"], "there is no stage"),
        (&["1", "--alone", "--", "true"], "cannot understand"),
        (&["1", "--only", "nothing", "--", "true"], "it has one-call, a-history"),
        (&["1"], "give `--`"),
        (&["1", "true", "true"], "give `--`"),
        (&["1", "--", "cargo", "run"], "build it first"),
    ] {
        assert_has(&checker(&scene, arguments).run().exits(2).stderr, reason);
    }
}

#[test]
fn only_runs_one_stage_or_one_section() {
    let scene = scene();
    let report = assert_fails(checker(&scene, &["3", "--only", "--", "true"]).run(), 3, "");
    assert_lacks(&report, "Stage 1");
    let launch = checker(&scene, &["10", "--only", "try-again", "--", "true"]);
    assert_has(&assert_fails(launch.run(), 10, ""), "FAILED  Try again");
}

#[test]
fn an_early_failure_mentions_yolo_only_where_that_may_be_the_cause() {
    let scene = scene();
    let report = |arguments: &[&str]| checker(&scene, arguments).run().exits(1).stdout;
    assert_has(&report(&["3", "--only", "--", "true"]), "end your command with --yolo");
    assert_has(&report(&["4", "--", "true"]), "add that flag first");
    assert_lacks(&report(&["3", "--only", "--", "true", "--yolo"]), "--yolo");
    assert_lacks(&report(&["1", "--", "true"]), "--yolo");
}

#[test]
fn a_program_that_is_missing_never_calls_crashes_or_floods_is_told_so() {
    let scene = scene();
    assert_fails(check(&scene, 1, &["./nothing"]), 1, "a program that can be run");
    for (script, reason, printed) in [
        ("echo hello", "a request to the model, but your program ended", "    hello\n"),
        ("printf 'oh \\033[2Jno' >&2; kill -KILL $$", "SIGKILL", "oh \u{fffd}[2Jno"),
        ("yes flood", "printed over 16 MiB", "    flood\n"),
    ] {
        let report = assert_fails(check(&scene, 1, &["bash", "-c", script]), 1, reason);
        assert_has(&report, printed);
        assert!(report.len() < 2000, "{report}");
    }
}

#[test]
fn a_program_that_hangs_is_given_up_on() {
    let scene = scene();
    let launch = checker(&scene, &["1", "--", "bash", "-c", "sleep 300"]);
    assert_fails(launch.env("STAGE_TIMEOUT_S", "1").run(), 1, "nothing happened for 1 s");
}

#[test]
fn a_program_gets_no_key_and_a_folder_that_is_then_removed() {
    let scene = scene();
    scene.write("agent.sh", format!("env >'{}'; touch litter", scene.path("seen").display()));
    let launch = checker(&scene, &["1", "--", "bash", "agent.sh"]);

    launch.env("LLM_API_KEY", "hunter2").env("ANY_OTHER", "hunter2").run().exits(1);

    assert_has(&scene.read("seen"), "LLM_MODEL=stage-model");
    assert_lacks(&scene.read("seen"), "hunter2");
    assert_lacks(&scene.read("seen"), &format!("HOME={}", scene.shell("echo $HOME")));
    assert_eq!(scene.shell("ls -A . \"$TMPDIR\" | grep -v :"), "agent.sh\nseen\n\n");
}

#[test]
#[cfg(target_os = "linux")]
fn no_process_is_left_behind_after_a_failure_or_ctrl_c() {
    for is_interrupted in [false, true] {
        let scene = scene();
        let (tether, latch) = (scene.tether("tether"), scene.latch("latch"));
        // With `set -m`, the job leaves the program's process group.
        let script = format!("set -m; ({}) & {}", tether.around("sleep 300"), latch.command());
        let mut live = checker(&scene, &["1", "--", "bash", "-c", &script]).spawn();
        tether.wait_until_started();

        if is_interrupted {
            live.ctrl_c();
        } else {
            latch.release();
        }

        live.finish().exits(if is_interrupted { 130 } else { 1 });
        tether.wait_until_gone();
        assert_eq!(scene.shell("ls -A \"$TMPDIR\""), "");
    }
}

#[test]
fn the_starting_point_reaches_the_model_and_is_told_what_to_send() {
    let start = build(&root(), &["agent"], &[]).unwrap().remove("agent").unwrap();
    assert_fails(check(&scene(), 1, &[start.to_str().unwrap()]), 1, "`messages`");
}
