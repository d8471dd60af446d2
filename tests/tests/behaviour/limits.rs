//! What `docs/safety.md` says is *not* promised. If one of these fails, the page is out of date.

use tests::calls::*;
use tests::*;

const SECRET: &str = "made-up-0123456789";

#[test]
fn a_prefix_rule_lets_a_program_read_what_the_file_tools_may_not() {
    for chapter in first_and_last(4) {
        let scene = chapter.scene();
        scene.write(".env", "WORD=marmalade\n");
        let cases = [(read(".env"), "off limits"), (bash("cat .env"), "marmalade")];
        scene.launch(&["--allow", "bash:cat"]).expect(cases);
    }
}

#[test]
fn redaction_misses_a_value_that_is_short_or_encoded() {
    for chapter in first_and_last(4) {
        let scene = chapter.scene();
        scene.write(".env", format!("A_KEY={SECRET}\nB_KEY=too-short\n"));
        scene.expect([
            (bash("cat .env"), "[redacted A_KEY]\nB_KEY=too-short"),
            (bash("tr a-z A-Z <.env"), "MADE-UP-0123456789"),
        ]);
    }
}

#[test]
fn what_the_person_or_the_instructions_say_is_not_redacted() {
    for chapter in first_and_last(7) {
        let scene = chapter.scene();
        scene.write("AGENTS.md", SECRET);
        scene.script([say("ok")]);
        scene.launch(&[SECRET]).env("A_KEY", SECRET).run().success();
        assert_eq!(scene.model.last_request().body.matches(SECRET).count(), 2);
    }
}

#[test]
fn a_write_parts_a_file_from_its_hard_links() {
    for chapter in first_and_last(3) {
        let scene = chapter.scene();
        scene.shell("echo old >a; ln a b");
        scene.results([read("a"), write("a", "new\n")]);
        assert_eq!([scene.read("a"), scene.read("b")], ["new\n", "old\n"]);
    }
}

#[test]
fn a_lone_carriage_return_does_not_end_a_line() {
    for chapter in first_and_last(3) {
        let scene = chapter.scene();
        scene.write("old-mac", "one\rtwo\r");
        scene.expect([(grep("two", "old-mac"), "old-mac:1:")]);
    }
}

#[test]
fn an_import_in_the_instructions_is_not_followed() {
    for chapter in first_and_last(7) {
        let scene = chapter.scene();
        scene.write("CLAUDE.md", "@rules.md");
        scene.write("rules.md", "marmalade");
        let prompt = scene.run(&["--show-prompt"]).success().stdout;
        assert_has(&prompt, "@rules.md");
        assert_lacks(&prompt, "marmalade");
    }
}

#[test]
fn a_sandboxed_command_can_ruin_the_workspace_and_read_most_secrets() {
    for chapter in if_sandbox_works(first_and_last(15)) {
        let scene = chapter.scene_outside_tmp();
        scene.write(".env", "WORD=committed\n");
        scene.commit_all();
        scene.write("../home/notes", "unlisted");
        scene.write("node_modules/x/.env", "WORD=unsearched\n");
        scene.write("other.jsonl", "");

        scene.launch(&["--sandbox"]).expect([
            (bash("cat ~/notes"), "unlisted"),
            (bash("git show HEAD:.env"), "committed"),
            (bash("cat node_modules/x/.env"), "unsearched"),
            (bash("rm other.jsonl && echo planted >AGENTS.md"), "[exit code 0]"),
        ]);
    }
}

#[test]
fn a_half_typed_line_becomes_the_start_of_an_answer() {
    for chapter in between(4, 24) {
        let (scene, gate) = (chapter.scene(), Gate::new());
        scene.script_calls([bash("touch marker").held(&gate)]);
        let mut terminal = scene.launch(&["go"]).terminal();
        gate.wait_for(1);
        terminal.send("n half");
        terminal.wait_for("n half");
        gate.open();
        terminal.wait_for("Allow bash?");
        terminal.type_line(" and half");
        terminal.wait().success();

        assert_has(&scene.model.last_request().last_result(), "said no: half and half");
    }
}

#[test]
fn a_limit_on_file_size_kills_the_harness_and_leaves_the_old_file_and_a_stray_one() {
    for chapter in first_and_last(3) {
        let scene = chapter.scene();
        let old = format!("a\n{}", "x".repeat(300_000));
        scene.write("sub/f", &old);
        scene.script([edit("sub/f", "a", "b")]);

        let script = r#"ulimit -c 0 -f 200; "$@"; kill -l $?"#;
        let outcome = scene.launch(&["go"]).yolo().within(script).run();

        assert_has(&outcome.stdout, "XFSZ");
        assert!(scene.read("sub/f") == old);
        assert_eq!(scene.shell("ls -A sub").lines().count(), 2);
    }
}

#[test]
fn a_sandboxed_command_can_move_a_dotenv_out_of_the_search() {
    for chapter in if_sandbox_works(first_and_last(15)) {
        let scene = chapter.scene();
        scene.write("app/.env", "WORD=marmalade\n");
        let cases =
            [(bash("mv app target"), "[exit code 0]"), (bash("cat target/.env"), "marmalade")];
        scene.launch(&["--sandbox"]).expect(cases);
    }
}
