//! Profiles, which choose the plugins, and `/plugins`, which shows them.

use tests::calls::*;
use tests::*;

const PROFILES: [&str; 3] = ["full", "minimal", "readonly"];

fn first_request(chapter: &'static Chapter, flags: &[&str]) -> Request {
    let scene = chapter.scene();
    scene.write("AGENTS.md", "Indent with tabs.");
    scene.write_skill("release", "Tag it.");
    scene.launch(flags).results([]);
    scene.model.last_request()
}

#[test]
fn full_is_the_default() {
    for chapter in from(14) {
        let tools = first_request(chapter, &[]).tools;

        assert_eq!(tools, first_request(chapter, &["--profile", "full"]).tools);
        for tool in ["bash", "edit", "grep", "skill", "spawn_agent", "task_write", "job_stop"] {
            assert!(tools.contains(&tool.into()), "{tool} is not among {tools:?}");
        }
    }
}

#[test]
fn a_plugin_that_is_left_out_brings_no_tool_section_or_command() {
    for chapter in from(14) {
        let request = first_request(chapter, &["--profile", "minimal"]);
        let scene = chapter.scene();
        let outcome = scene.launch(&["--profile", "minimal"]).input("/help\n/compact\n").run();

        assert_eq!(request.tools, ["bash", "edit", "read", "write"]);
        assert_lacks(&request.system, "Indent with tabs.");
        assert_lacks(&request.system, "About release.");
        assert_has(&outcome.stdout, "/plugins");
        assert_lacks(&outcome.stdout, "/compact");
        assert_has(&outcome.stderr, "there is no command /compact");
    }
}

#[test]
fn readonly_offers_only_tools_that_look() {
    let looking = ["glob", "grep", "read", "skill", "spawn_agent", "status", "task_write"];
    for chapter in from(14) {
        let request = first_request(chapter, &["--profile", "readonly"]);

        let mut expected = looking.to_vec();
        expected.retain(|tool| *tool != "status" || chapter.number >= 18);
        assert_eq!(request.tools, expected);
        assert_has(&request.system, "Indent with tabs.");
    }
}

#[test]
fn under_readonly_neither_yolo_nor_a_guess_nor_an_editor_changes_anything() {
    for chapter in from(14) {
        let scene = chapter.scene();
        scene.write("note.txt", "old");
        let guesses = [
            write("marker", ""),
            edit("note.txt", "old", "new"),
            bash("touch marker"),
            background("touch marker"),
        ];
        scene.model.script_for(EDITOR, [together(guesses.clone()), say("I could not.")]);

        let cases = guesses.map(|guess| (guess, "There is no tool")).into_iter();
        let editor = (spawn_agent("editor", "Change it."), "I could not.");
        scene.launch(&["--profile", "readonly", "--yolo"]).expect(cases.chain([editor]));

        let refusals = scene.model.requests_for(EDITOR)[1].results();
        assert!(refusals.iter().all(|result| result.contains("There is no tool")), "{refusals:?}");
        assert!(!scene.exists("marker"));
        assert_eq!(scene.read("note.txt"), "old");
    }
}

#[test]
fn every_profile_has_the_guards() {
    for chapter in from(14) {
        for profile in PROFILES {
            let scene = chapter.scene();
            scene.write(".env", "MY_TOKEN=not-a-real-token\n");
            scene.write("copy.txt", "not-a-real-token\n");
            let refusal = if profile == "readonly" { "There is no tool" } else { "Denied" };

            scene.launch(&["--profile", profile]).expect([
                (bash("touch marker"), refusal),
                (read(".env"), "Denied"),
                (read("copy.txt"), "[redacted MY_TOKEN]"),
            ]);

            assert!(!scene.exists("marker"));
        }
    }
}

#[test]
fn plugins_names_the_owner_of_every_tool_that_the_model_is_offered() {
    for chapter in from(14) {
        for profile in PROFILES {
            let scene = chapter.scene();
            scene.script([say("Hello.")]);

            let launch = scene.launch(&["--profile", profile]);
            let shown = launch.input("/plugins\nhello\n").run().success().stdout;

            let after_label = shown.split(" tool ").skip(1);
            let mut listed: Vec<&str> =
                after_label.filter_map(|rest| rest.split([',', ' ', '\n']).next()).collect();
            listed.sort();
            assert_eq!(listed, scene.model.last_request().tools, "{shown}");
            let row = |name: &str| shown.lines().find(|row| row.starts_with(name));
            assert_has(
                row("permission ").expect(&shown),
                if chapter.number >= 30 { "gate" } else { "call middleware" },
            );
            assert_has(row("read ").expect(&shown), "tool read");
            assert_eq!(row("jobs ").is_some(), profile == "full");
        }
    }
}

#[test]
fn a_session_resumes_under_another_profile_and_does_not_bring_its_tools_along() {
    for chapter in from(14) {
        let scene = chapter.scene();
        scene.results([plan("Tidy up"), bash("echo hello")]);

        let flags = ["--continue", "--profile", "readonly", "--yolo"];
        let results = scene.launch(&flags).results([bash("touch marker")]);

        assert_has(&results[1], "hello");
        assert_has(&results[2], "There is no tool");
        scene.assert_logs_rebuild_every_request();
    }
}

#[test]
fn an_unknown_profile_or_a_rule_for_a_tool_that_it_lacks_is_wrong_usage() {
    for chapter in from(14) {
        let scene = chapter.scene();

        let unknown = scene.run(&["--profile", "everything", "go"]).exits(2);
        let lacking = scene.run(&["--profile", "readonly", "--allow", "bash", "go"]).exits(2);

        assert_has(&unknown.stderr, "full, minimal or readonly");
        assert_has(&lacking.stderr, "`bash`");
        assert!(!scene.exists(Scene::SESSIONS));
    }
}
