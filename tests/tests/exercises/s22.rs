//! `/lives` tells what each life of a session spent.

use tests::*;

use crate::{require, scene_in};

/// Runs a life with one turn for each count of input tokens, and gives what `/lives` then says.
fn live(scene: &Scene, flags: &[&str], turns: &[u64]) -> Vec<String> {
    scene.script(turns.iter().map(|tokens| say("done").usage(*tokens, 0, 0)));
    let input = "go\n".repeat(turns.len()) + "/lives\n";
    let outcome = scene.launch(flags).input(input).run().success();
    require(!outcome.stderr.contains("no command /lives"), "s22 has no command /lives");
    let is_row =
        |line: &&str| ["started", "resumed", "forked"].iter().any(|word| line.starts_with(word));
    outcome.stdout.lines().filter(is_row).map(String::from).collect()
}

fn row(birth: &str, steps: &str, tokens: u64) -> String {
    format!("{birth}: {steps}, {tokens} input tokens (0 cached), 0 output (0 reasoning)")
}

#[test]
#[ignore = "an exercise"]
fn each_life_is_charged_only_with_its_own_steps() {
    let scene = scene_in(22);
    let first = row("started", "2 steps", 30);
    assert_eq!(live(&scene, &[], &[10, 20]), [first.as_str()]);
    assert_eq!(live(&scene, &["--continue"], &[400]), [first, row("resumed", "1 step", 400)]);
}

#[test]
#[ignore = "an exercise"]
fn a_life_in_which_nothing_happened_has_a_line_too() {
    let scene = scene_in(22);
    live(&scene, &[], &[10]);
    live(&scene, &["--continue"], &[]);
    let empty = "resumed: 0 steps, tokens not reported";
    assert_eq!(live(&scene, &["--continue"], &[]), [&row("started", "1 step", 10), empty, empty]);
}

#[test]
#[ignore = "an exercise"]
fn a_fork_has_the_lives_that_it_inherited_as_far_as_it_inherited_them() {
    let scene = scene_in(22);
    live(&scene, &["--transcript", "a.jsonl"], &[1]);
    live(&scene, &["--resume", "a.jsonl"], &[20, 300]);
    let log = Log::read(&scene.path("a.jsonl"));
    let mut ends = log.events.iter().filter(|event| event["type"] == "step/end");
    let at = ends.nth(1).unwrap()["seq"].to_string();

    let lives = live(&scene, &["--fork", "a.jsonl", "--at", &at], &[4_000]);

    let forked = row(&format!("forked at event {at}"), "1 step", 4_000);
    assert_eq!(lives, [row("started", "1 step", 1), row("resumed", "1 step", 20), forked]);
}

#[test]
#[ignore = "an exercise"]
fn a_fork_needs_nothing_of_its_parents_file() {
    let scene = scene_in(22);
    live(&scene, &["--transcript", "a.jsonl"], &[1]);
    let mut lives = live(&scene, &["--fork", "a.jsonl"], &[20]);
    scene.shell("mv a.jsonl moved.jsonl");
    lives.push(row("resumed", "1 step", 300));
    assert_eq!(live(&scene, &["--continue"], &[300]), lives);
}

#[test]
#[ignore = "an exercise"]
fn the_cost_is_shown_as_usage_shows_it() {
    let scene = scene_in(22);
    scene.script([say("done").usage(1_000, 0, 0)]);
    scene.launch(&["go"]).env("LLM_PRICES", "2,1,8").run().success();
    let lives = live(&scene, &["--continue"], &[]);
    assert_eq!(lives[0], row("started", "1 step", 1_000) + ", $0.0020");
}
