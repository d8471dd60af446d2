//! `--via` is one more implementation of the shell.

use tests::calls::*;
use tests::*;

use crate::{require, scene_in};

const VIA: [&str; 2] = ["--via", "env  ISOLATION=inside"];

fn scene() -> Scene {
    let scene = scene_in(15);
    require(scene.run(&["--help"]).stdout.contains("--via"), "--help lists no flag --via");
    scene
}

#[test]
#[ignore = "an exercise"]
fn a_command_reaches_bash_through_the_program_with_its_quoting_whole() {
    let command = r#"printf '%s|' "$ISOLATION" 'two  words'; exit 7"#;
    scene().launch(&VIA).yolo().expect([(bash(command), "inside|two  words|\n[exit code 7]")]);
}

#[test]
#[ignore = "an exercise"]
fn jobs_and_subagents_go_the_same_way() {
    let scene = scene();
    scene.model.script_for(EDITOR, [bash("echo $ISOLATION > child.txt"), say("done")]);
    let latch = scene.latch("latch");
    let job = format!("echo $ISOLATION > job.txt; {}", latch.command());
    let gate = Gate::new();
    scene.script([
        spawn_agent("editor", "Look."),
        background(&job),
        say("done").held(&gate).forever(),
    ]);
    let live = scene.launch(&VIA).yolo().args(&["go"]).spawn();
    latch.release();
    gate.open();
    live.finish().success();
    assert_eq!([scene.read("child.txt"), scene.read("job.txt")], ["inside\n"; 2]);
}

#[test]
#[ignore = "an exercise"]
fn a_plugin_named_via_takes_the_place_of_the_local_shell_only_with_the_flag() {
    let scene = scene();
    let shells = |flags: &[&str]| -> Vec<String> {
        let list = scene.launch(flags).input("/plugins\n").run().success().stdout;
        let rows = list.lines().filter(|row| row.contains("service shell"));
        rows.filter_map(|row| row.split(' ').next().map(String::from)).collect()
    };
    assert_eq!(shells(&VIA), ["via"]);
    assert_eq!(shells(&[]), ["local-shell"]);
}

#[test]
#[ignore = "an exercise"]
fn commands_still_ask_and_still_get_no_secrets() {
    let scene = scene();
    scene.launch(&VIA).expect([(bash("touch marker"), "Denied")]);
    let launch = scene.launch(&VIA).yolo().env("SHOP_TOKEN", "short");
    launch.expect([(bash("echo ${SHOP_TOKEN-unset}"), "unset")]);
}

#[test]
#[ignore = "an exercise"]
fn a_missing_program_is_named_and_the_command_does_not_run_without_it() {
    let scene = scene();
    let launch = scene.launch(&["--via", "./no-such-program"]).yolo();
    launch.expect([(bash("touch marker"), "no-such-program")]);
    assert!(!scene.exists("marker"));
}

#[test]
#[ignore = "an exercise"]
fn no_words_or_a_second_shell_is_wrong_usage() {
    let scene = scene();
    for flags in
        [&["--via", " "][..], &["--via", "env", "--dry-run"], &["--via", "env", "--sandbox"]]
    {
        scene.run(flags).exits(2);
    }
}
