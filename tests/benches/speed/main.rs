//! The figures of docs/performance.md: `cargo bench -p tests [-- SECTION...]`.
//!
//! Each time is set against a floor that is measured in the same run: the least
//! that any program would have to do.

mod checkpoints;
mod clearing;
mod cold_build;
mod floor;
mod glob;
mod parallel;
mod resume;
mod run;
mod scale;
mod steps;

use std::collections::BTreeMap;
use std::env;
use std::path::PathBuf;
use std::time::Duration;

/// An early agent, the one before Part 6, and the finished one.
const COMPARED: [&str; 3] = ["s06", "s29", "s35"];
/// Those, and the two between which the cache of messages arrives.
const CHAPTERS: [&str; 5] = ["s06", "s21", "s22", "s29", "s35"];

/// Release builds, by chapter.
type Binaries = BTreeMap<String, PathBuf>;
type Section = fn(&Binaries);

const SECTIONS: [(&str, Section); 13] = [
    ("steps", steps::against_the_floor),
    ("start", steps::start),
    ("memory", steps::memory),
    ("resume", resume::report),
    ("glob", glob::report),
    ("compaction", steps::with_compaction),
    ("sandbox", steps::in_the_sandbox),
    ("cache", steps::with_the_cache),
    ("checkpoints", checkpoints::report),
    ("parallel", parallel::report),
    ("clearing", clearing::report),
    ("scale", scale::report),
    ("build", cold_build::report),
];

fn main() {
    let words: Vec<String> = env::args().skip(1).filter(|word| word != "--bench").collect();
    match words.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        ["--floor-steps", address, sizes] => return floor::steps(address, sizes),
        ["--floor-parse", log] => return floor::parse(log),
        _ => {}
    }
    let names = SECTIONS.map(|(name, _)| name);
    for word in &words {
        assert!(names.contains(&word.as_str()), "the sections are {names:?}");
    }
    let binaries = tests::build(&tests::root(), &CHAPTERS, &["--release"]).unwrap();
    for (name, section) in SECTIONS {
        if words.is_empty() || words.iter().any(|word| word == name) {
            println!("\n## {name}\n");
            section(&binaries);
        }
    }
}

fn median(values: impl IntoIterator<Item = f64>) -> f64 {
    let mut values: Vec<f64> = values.into_iter().collect();
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}

fn ms(duration: Duration) -> f64 {
    duration.as_secs_f64() * 1e3
}

fn table(columns: &[&str]) {
    println!("| {} |\n|{}", columns.join(" | "), "---|".repeat(columns.len()));
}

/// Pairs of a time and its floor, as one cell. The ratio is the median of the pairs' ratios.
fn beside_floor(pairs: &[(f64, f64)]) -> String {
    let time = median(pairs.iter().map(|(time, _)| *time));
    let floor = median(pairs.iter().map(|(_, floor)| *floor));
    let ratio = median(pairs.iter().map(|(time, floor)| time / floor));
    format!("{time:.2} / {floor:.2} ms = {ratio:.2}")
}

/// The tests' own model and workspace, for a section that needs more than an instant reply.
fn scene() -> tests::Scene {
    tests::all().last().unwrap().scene()
}
