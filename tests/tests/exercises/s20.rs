//! `briefing` needs `server`, which needs the shell.

use tests::*;

use crate::{require, scene_in};

/// It starts nothing. It notes each call, and gives another address each time that it comes up.
const SCRIPT: &str = "echo $1 >> calls; echo desk-$(grep -c up calls)\n";

fn scene() -> Scene {
    let scene = scene_in(20);
    let loadable = scene.launch(&[]).input("/load\n").run().stderr;
    for name in ["server", "briefing"] {
        require(
            loadable.split([' ', ',', '\n']).any(|word| word == name),
            &format!("/load knows no plugin `{name}`"),
        );
    }
    scene.write("server.sh", SCRIPT);
    scene.script([say("done").forever()]);
    scene
}

fn converse(scene: &Scene, lines: &[&str]) -> Outcome {
    scene.launch(&[]).input(lines.join("\n")).run().success()
}

/// What `/plugins` said of a plugin.
fn state<'a>(outcome: &'a Outcome, name: &str) -> &'a str {
    outcome.stdout.lines().find_map(|row| row.strip_prefix(name)).unwrap_or("not listed").trim()
}

#[test]
#[ignore = "an exercise"]
fn the_order_of_loading_does_not_matter_and_leaving_takes_the_server_down() {
    for [first, second] in [["/load server", "/load briefing"], ["/load briefing", "/load server"]]
    {
        let scene = scene();
        converse(&scene, &[first, second, "go"]);
        assert_has(&scene.model.last_request().system, "The server is at desk-1.");
        assert_eq!(scene.read("calls"), "up\ndown\n");
    }
}

#[test]
#[ignore = "an exercise"]
fn without_a_shell_both_wait_and_nothing_runs() {
    let scene = scene();
    let lines = ["/unload local-shell", "/load server", "/load briefing", "/plugins"];
    let outcome = converse(&scene, &lines);
    assert_eq!(state(&outcome, "server "), "waiting for shell");
    assert_eq!(state(&outcome, "briefing "), "waiting for server");
    assert!(!scene.exists("calls"));
}

#[test]
#[ignore = "an exercise"]
fn both_leave_with_the_shell_and_come_back_with_it_at_another_address() {
    let scene = scene();
    let lines =
        ["/load server", "/load briefing", "/unload local-shell", "a", "/load local-shell", "b"];
    converse(&scene, &lines);
    let requests = scene.model.requests();
    assert_lacks(&requests[0].system, "The server is at");
    assert_has(&requests[1].system, "The server is at desk-2.");
    assert_eq!(scene.read("calls"), "up\ndown\nup\ndown\n");
}

#[test]
#[ignore = "an exercise"]
fn a_server_that_did_not_come_up_is_neither_provided_nor_taken_down() {
    let scene = scene();
    scene.write("server.sh", format!("{SCRIPT}exit 1\n"));
    let outcome = converse(&scene, &["/load briefing", "/load server", "/plugins"]);
    assert_has(&outcome.stderr, "`server` failed");
    assert_eq!(state(&outcome, "briefing "), "waiting for server");
    assert_eq!(scene.read("calls"), "up\n");
}

#[test]
#[ignore = "an exercise"]
fn the_script_gets_no_secrets_and_does_not_run_in_a_dry_run_or_a_plan() {
    let scene = scene();
    scene.write("server.sh", "echo ${SHOP_TOKEN-unset} >> calls\n");
    for flag in ["--dry-run", "--plan"] {
        let outcome = scene.launch(&[flag]).input("/load server\n").run().success();
        assert_has(&outcome.stderr, "`server` failed");
        assert!(!scene.exists("calls"));
    }
    scene.launch(&[]).env("SHOP_TOKEN", "short").input("/load server\n").run().success();
    assert_eq!(scene.read("calls"), "unset\nunset\n");
}
