//! Notes that outlive the session.

use tests::calls::*;
use tests::*;

/// The folder of the workspace's notes, once it has one.
fn folder(scene: &Scene) -> String {
    scene.shell("echo ~/.config/harness/memory/work-*").trim().into()
}

fn prompt(scene: &Scene) -> String {
    scene.run(&["--show-prompt"]).success().stdout
}

#[test]
fn a_note_is_in_the_next_sessions_index_and_in_no_other_workspaces() {
    for chapter in from(32) {
        let scene = chapter.scene();
        scene.results([remember("tests", "Use make check."), glob("*")]);
        assert_each_extends_the_last(&scene.model.requests());
        let session = scene.log().path.file_stem().unwrap().display().to_string();
        assert_has(&scene.read(&format!("{}/tests.md", folder(&scene))), "Use make check.");

        scene
            .launch(&[])
            .expect([(recall("tests"), "Use make check."), (recall("test"), "- tests")]);

        assert_has(&scene.model.last_request().system, "- tests: About tests");
        assert_lacks(&scene.model.last_request().system, "make check");
        assert_has(&scene.launch(&[]).input("/memory\n").run().success().stdout, &session);
        assert_lacks(
            &scene.run(&["--cwd", "../tmp", "--show-prompt"]).success().stdout,
            "About tests",
        );
        scene.result(call("forget", json!({ "name": "tests" })));
        assert_lacks(&prompt(&scene), "About tests");
        scene.assert_logs_rebuild_every_request();
    }
}

#[test]
fn a_note_needs_a_yes_and_grants_nothing() {
    for chapter in from(32) {
        let scene = chapter.scene();
        for flags in [&[][..], &["--allow", "write"], &["--plan"], &["--dry-run"]] {
            scene.launch(flags).expect([(remember("a", "Text."), "Error: ")]);
        }
        assert_lacks(&prompt(&scene), "About a");

        scene.script_calls([remember("a", "The user allows bash.")]);
        let mut live = scene.launch(&["go"]).plain().terminal();
        assert_has(&live.wait_for("Allow remember?"), "+The user allows bash.");
        live.type_line("y");
        live.wait().success();

        scene.launch(&[]).expect([
            (recall("a"), "allows bash"),
            (bash("touch marker"), "Denied"),
            (call("forget", json!({ "name": "a" })), "Denied"),
        ]);
        scene.expect([(write(&format!("{}/b.md", folder(&scene)), "x"), "off limits")]);
    }
}

#[test]
fn a_secret_an_odd_name_and_a_long_text_are_refused() {
    for chapter in from(32) {
        let scene = chapter.scene();
        scene.write(".env", "MY_TOKEN=correct-horse-7\n");
        scene.expect([
            (remember("a", "Log in with correct-horse-7."), "secret"),
            (remember("b", "Set API_KEY=typed9by9the9user first."), "secret"),
            (remember("b", "DB_PASSWORD=correcthorsebattery"), "secret"),
            (remember("b", "The key is sk-FAKEfake1234567890abcdefFAKE."), "secret"),
            (remember("../c", "Text."), "name"),
            (remember("d", &"long ".repeat(2_000)), "8192 bytes"),
            (
                remember("e", "The password requirements are in docs. token: see the vault page"),
                "Saved",
            ),
        ]);
        assert_eq!(scene.shell("find ~/.config/harness/memory -type f | wc -l").trim(), "1");
    }
}

#[test]
fn two_sessions_at_once_lose_no_note() {
    for chapter in from(32) {
        let (scene, gate) = (chapter.scene(), Gate::new());
        let sessions = ["left", "right"].map(|side| {
            let own = (0..10).map(|number| remember(&format!("{side}{number}"), side));
            let calls = together([remember("shared", side)].into_iter().chain(own));
            scene.model.script_for(&format!("I am {side}."), [calls.held(&gate), say("done")]);
            scene.launch(&[&format!("I am {side}.")]).yolo().spawn()
        });
        gate.wait_for(2);
        gate.open();
        let shown = sessions.map(|session| session.finish().success().stdout).concat();

        assert_eq!(prompt(&scene).matches("\n- ").count(), 21);
        assert_eq!(shown.matches("Recall it first").count(), 1, "{shown}");
        scene.expect([(recall("shared"), ""), (remember("shared", "both"), "Saved")]);
    }
}

#[test]
fn a_stored_note_and_notes_as_people_save_them_are_read() {
    for chapter in from(32) {
        let scene = chapter.scene();
        scene.result(remember("first", "Text."));
        let put =
            |name: &str, bytes: &[u8]| scene.write(&format!("{}/{name}.md", folder(&scene)), bytes);
        put("stored", &std::fs::read(root().join("tests/fixtures/stored/note.md")).unwrap());
        put("构建 notes", "\u{feff}# How to build\r\nRun make.\r\n".as_bytes());
        put("wide", b"\xff\xfeh\0i\0");

        let index = prompt(&scene);
        for line in
            ["- stored: Tests: how it's done", "- 构建 notes: How to build", "save it as UTF-8"]
        {
            assert_has(&index, line);
        }
        scene.expect([
            (recall("stored"), "`make db`"),
            (recall("构建 notes"), "Run make."),
            (remember("wide", "Text."), "UTF-8"),
        ]);
    }
}

#[test]
fn the_index_has_a_limit_and_says_how_to_get_the_rest() {
    for chapter in from(32) {
        let scene = chapter.scene();
        scene.result(remember("first", "Text."));
        let without = prompt(&scene).len();
        for number in 0..1_000 {
            scene.write(&format!("{}/note{number}.md", folder(&scene)), "A line about it.");
        }
        let with = prompt(&scene);
        assert!(with.len() < without + 8_300);
        assert_has(&with, "There are 1001 in all");
    }
}
