//! `--dry-run`: no command runs, and only the log is written.

use tests::calls::*;
use tests::*;

/// Every name and every file's checksum, in and around the workspace, but for the logs.
fn disk(scene: &Scene) -> String {
    scene.shell("find .. -name .config -prune -o -type f -exec cksum {} + -o -print | sort")
}

#[test]
fn the_model_sees_its_changes_over_the_real_files_and_the_disk_does_not() {
    for chapter in from(15) {
        let scene = chapter.scene();
        scene.write("changed.txt", "colour: red\n");
        scene.write("kept.txt", "colour: green\n");
        let before = disk(&scene);

        let results = scene.launch(&["--dry-run"]).results([together([
            edit("changed.txt", "red", "blue"),
            write("made/file.txt", "colour: white\n"),
            read("changed.txt"),
            glob("**/*.txt"),
            grep(r"^colou?r: \w+$", "."),
        ])]);

        assert_eq!(results[2], "1\tcolour: blue\n");
        assert_eq!(results[3], "changed.txt\nkept.txt\nmade/file.txt");
        assert_eq!(
            results[4],
            "changed.txt:1: colour: blue\nkept.txt:1: colour: green\nmade/file.txt:1: colour: white"
        );
        assert_eq!(disk(&scene), before);
        assert_has(scene.log().data("tool/result")[0]["diff"].as_str().unwrap(), "+colour: blue");
        assert_has(&scene.model.last_request().system, "dry run");
    }
}

#[test]
fn no_command_runs_in_a_call_a_job_or_a_subagent_even_with_yolo() {
    for chapter in from(15) {
        let scene = chapter.scene();
        let before = disk(&scene);
        let changes = together([bash("touch marker"), write("child.txt", "from the child")]);
        scene.model.script_for(EDITOR, [changes, say("Done.")]);
        let calls = together([
            bash("touch marker"),
            background("touch marker"),
            call("job_stop", json!({ "id": 1 })),
            spawn_agent("editor", "Change it."),
            read("child.txt"),
        ]);

        let results = scene.launch(&["--dry-run", "--yolo"]).results([calls]);

        for result in [&results[0], &results[2], &scene.model.requests_for(EDITOR)[1].results()[0]]
        {
            assert_has(result, "Not run: this is a dry run");
        }
        assert_has(&results[4], "from the child");
        assert_eq!(disk(&scene), before);
    }
}

#[test]
fn what_a_real_run_would_refuse_is_refused() {
    for chapter in from(15) {
        let scene = chapter.scene();
        scene.write("folder/file.txt", "text\n");

        scene.launch(&["--dry-run"]).expect([
            (write("../outside.txt", ""), "Denied"),
            (write(".env", ""), "Denied"),
            (write("folder", ""), "it is a folder"),
            (write("folder/file.txt/below", ""), "Not a directory"),
            (write("made.txt", "text\n"), "Wrote"),
            (grep("(unclosed", "."), "Check the pattern"),
        ]);
        scene.launch(&["--dry-run", "--plan"]).expect([(write("made.txt", ""), "plan mode")]);
    }
}

#[test]
fn a_resumed_dry_run_neither_keeps_nor_applies_its_changes() {
    for chapter in from(15) {
        let scene = chapter.scene();
        scene.launch(&["--dry-run"]).results([write("made.txt", "text")]);

        let results = scene.launch(&["--continue"]).results([read("made.txt")]);

        assert_has(&results[1], "does not exist");
        assert_lacks(&scene.model.last_request().system, "dry run");
        scene.assert_logs_rebuild_every_request();
    }
}
