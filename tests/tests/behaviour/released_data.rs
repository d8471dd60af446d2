//! The log, settings, trust and snapshots that the released s29 stored still open, whole.

use tests::calls::*;
use tests::*;

fn stored(name: &str) -> String {
    root().join("tests/fixtures/stored").join(name).display().to_string()
}

#[test]
fn its_log_is_found_in_the_workspace_and_rebuilds_its_requests() {
    for chapter in from(26) {
        let scene = chapter.scene();
        let log = ".harness/sessions/old.jsonl";
        scene.write(log, scene.read(&stored("session.jsonl")));
        assert_has(&scene.run(&["--sessions"]).success().stdout, "old");
        let sent = scene.read(&stored("session.requests.jsonl"));
        assert_eq!(scene.rebuilt_requests(log), sent.lines().collect::<Vec<_>>());
    }
}

#[test]
fn its_settings_and_its_record_of_trust_keep_their_meaning() {
    for chapter in from(24) {
        let scene = chapter.scene();
        scene.write(Scene::USER_SETTINGS, scene.read(&stored("settings.json")));
        let accepted = scene.read(&stored("trusted-settings.json"));
        let file = scene.path(".agents/settings.json").display().to_string();
        scene.write(&file, &accepted);
        scene.write(&format!("../home/.config/harness/trusted{file}"), &accepted);

        scene.launch(&[]).expect([
            (bash("echo hello there"), "hello there"),
            (write("a", ""), "Wrote"),
            (bash("git status --short"), "[exit code"),
            (bash("echo bye"), "Denied"),
        ]);
    }
}

#[test]
fn its_snapshots_can_be_rewound() {
    for chapter in from(26) {
        let scene = chapter.scene();
        // A store is named after its workspace, so one is made here to learn the name.
        scene.launch(&["--transcript", "../first.jsonl"]).yolo().results([bash("true")]);
        let snapshots = stored("snapshots");
        scene.shell(&format!(
            "cd ~/.config/harness/checkpoints/*.git; rm -r ./*; cp -R '{snapshots}'/* ."
        ));
        scene.write(".harness/sessions/old.jsonl", scene.read(&stored("session.jsonl")));
        scene.shell("umask 022; echo build > .gitignore; mkdir build; touch build/out made.txt; echo new > notes.txt");

        let outcome = scene.launch(&["--continue"]).input("/rewind\n").run().success();

        assert_has(&outcome.stdout, "Restored gone.txt, notes.txt. Deleted made.txt.");
        assert_eq!(scene.shell("cat gone.txt notes.txt; ls build"), "gone\nold\nout\n");
    }
}
