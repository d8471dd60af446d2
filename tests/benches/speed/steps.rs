//! What a step costs, in time and memory.

use std::process::Command;

use crate::run::{Run, command};
use crate::{Binaries, COMPARED, beside_floor, median, table};

const ROUNDS: usize = 9;

/// Keeps compaction out of it, so that every chapter sends the whole history.
pub fn whole_history(chapter: &str) -> &'static [&'static str] {
    if chapter < "s10" { &[] } else { &["--context-window", "1000000000"] }
}

fn plain_run(binaries: &Binaries, chapter: &str, steps: usize) -> Run {
    Run::chapter(&binaries[chapter], whole_history(chapter), steps, command)
}

/// A chapter and its floor take turns, so that a busy moment falls on both.
fn paired(rounds: usize, chapter: impl Fn() -> Run) -> Vec<(Run, Run)> {
    let pair = |_| {
        let run = chapter();
        let floor = run.floor();
        (run, floor)
    };
    (0..rounds).map(pair).collect()
}

fn cell(pairs: &[(Run, Run)], time: impl Fn(&Run) -> f64) -> String {
    beside_floor(&pairs.iter().map(|(run, floor)| (time(run), time(floor))).collect::<Vec<_>>())
}

pub fn against_the_floor(binaries: &Binaries) {
    table(&["chapter", "step 100 / floor", "step 1,000 / floor"]);
    for chapter in COMPARED {
        let pairs = paired(ROUNDS, || plain_run(binaries, chapter, 1_000));
        let [early, late] = [100, 1_000].map(|step| cell(&pairs, |run| run.step_at(step)));
        println!("| {chapter} | {early} | {late} |");
    }
}

pub fn start(binaries: &Binaries) {
    table(&["chapter", "first request / floor", "its bytes"]);
    for chapter in COMPARED {
        let pairs = paired(51, || plain_run(binaries, chapter, 0));
        let (_, bytes) = pairs[0].0.arrivals[0];
        println!("| {chapter} | {} | {bytes} |", cell(&pairs, Run::first_request));
    }
}

pub fn memory(binaries: &Binaries) {
    table(&["chapter", "1,000 steps", "a command prints 200 MB"]);
    for chapter in COMPARED {
        let long = plain_run(binaries, chapter, 1_000).peak_mb;
        let flood = |_| "yes | head -c 200000000".into();
        let noisy = Run::chapter(&binaries[chapter], &[], 1, flood).peak_mb;
        println!("| {chapter} | {long:.1} MB | {noisy:.1} MB |");
    }
}

pub fn with_compaction(binaries: &Binaries) {
    table(&["chapter", "step 10,000 / step 1,000", "summaries"]);
    let runs = [(); 3].map(|()| Run::chapter(&binaries["s35"], &[], 10_000, command));
    let means =
        runs.each_ref().map(|run| (run.mean_step(9_000..10_000), run.mean_step(500..1_500)));
    println!("| s35 | {} | {} |", beside_floor(&means), runs[0].summaries);
}

pub fn in_the_sandbox(binaries: &Binaries) {
    if Command::new("bwrap").arg("--version").output().is_err() {
        return println!("skipped: bubblewrap is not installed");
    }
    table(&["s35, step 100", "with --sandbox", "added"]);
    let [open, walled] = [&[][..], &["--sandbox"]].map(|flags| {
        median(
            (0..ROUNDS).map(|_| Run::chapter(&binaries["s35"], flags, 100, command).step_at(100)),
        )
    });
    println!("| {open:.2} ms | {walled:.2} ms | {:.2} ms |", walled - open);
}

pub fn with_the_cache(binaries: &Binaries) {
    table(&["step", "s21, projecting anew", "s22, with the cache"]);
    let round = |_| ["s21", "s22"].map(|chapter| plain_run(binaries, chapter, 3_000));
    let rounds: Vec<[Run; 2]> = (0..3).map(round).collect();
    for step in [100, 1_000, 3_000] {
        let [anew, cached] =
            [0, 1].map(|side| median(rounds.iter().map(|runs| runs[side].step_at(step))));
        println!("| {step} | {anew:.2} ms | {cached:.2} ms |");
    }
}
