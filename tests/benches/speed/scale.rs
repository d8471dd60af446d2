//! What each of Part 6's inputs costs at a usual size, and at ten times that.

use std::time::Instant;

use tests::calls::{read, remember, together};
use tests::{Launch, Scene, bash, png};

use crate::{Binaries, median, ms, scene, table};

/// Sets a scene up for this size, and gives the task.
type Setup = fn(&Scene, usize, Launch) -> String;

const CASES: [(&str, usize, Setup); 5] = [
    ("reads in one reply", 20, reads),
    ("KB of output, saved", 400, output),
    ("notes", 100, notes),
    ("harmless commands", 20, commands),
    ("KB of an image", 350, image),
];

pub fn report(binaries: &Binaries) {
    table(&["input", "usual", "time", "at ten times that"]);
    for (name, usual, setup) in CASES {
        let time = |size: usize| {
            let scene = scene();
            let launch = || scene.launch_program(binaries["s35"].clone());
            let task = setup(&scene, size, launch());
            let started = Instant::now();
            launch().args(&["--allow", "bash:yes", "--no-checkpoints", &task]).run().success();
            ms(started.elapsed())
        };
        let [small, large] = [usual, usual * 10].map(|size| median((0..3).map(|_| time(size))));
        println!("| {name} | {usual} | {small:.0} ms | {large:.0} ms |");
    }
}

fn reads(scene: &Scene, count: usize, _: Launch) -> String {
    (0..count).for_each(|number| scene.write(&format!("f{number}"), "a line\n"));
    scene.script_calls([together((0..count).map(|number| read(&format!("f{number}"))))]);
    "Go.".into()
}

fn output(scene: &Scene, kilobytes: usize, _: Launch) -> String {
    scene.script_calls([bash(&format!("yes 123456789 | head -n {}", kilobytes * 100))]);
    "Go.".into()
}

fn notes(scene: &Scene, count: usize, earlier: Launch) -> String {
    let calls = (0..count).map(|number| remember(&format!("note{number}"), "A line."));
    earlier.yolo().results([together(calls)]);
    scene.script_calls([]);
    "Go.".into()
}

fn commands(scene: &Scene, count: usize, _: Launch) -> String {
    scene.script_calls([together((0..count).map(|number| bash(&format!("ls | head -{number}"))))]);
    "Go.".into()
}

fn image(scene: &Scene, kilobytes: usize, _: Launch) -> String {
    scene.write("shot.png", png(800, 600, kilobytes * 1_000));
    scene.script_calls([]);
    "See @shot.png".into()
}
