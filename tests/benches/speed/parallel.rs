//! How long explorers take, if each of their replies takes a second.

use std::thread;
use std::time::{Duration, Instant};

use tests::calls::{spawn_agent, together};
use tests::{EXPLORER, computed, say};

use crate::{Binaries, median, ms, scene, table};

pub fn report(binaries: &Binaries) {
    table(&["chapter", "one explorer", "four", "ratio"]);
    for chapter in ["s29", "s35"] {
        let time = |count: usize| {
            let scene = scene();
            let slow = computed(|_| {
                thread::sleep(Duration::from_secs(1));
                say("Seen.")
            });
            scene.model.script_for(EXPLORER, [slow.forever()]);
            let spawns =
                (0..count).map(|number| spawn_agent("explorer", &format!("Look at {number}.")));
            let started = Instant::now();
            scene.launch_program(binaries[chapter].clone()).results([together(spawns)]);
            ms(started.elapsed())
        };
        let [one, four] = [1, 4].map(|count| median((0..3).map(|_| time(count))));
        println!("| {chapter} | {one:.0} ms | {four:.0} ms | {:.2} |", four / one);
    }
}
