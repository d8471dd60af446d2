//! A reader's first `cargo run -p s05`, beside an empty program with the same dependencies.

use std::fs;
use std::process::Command;
use std::time::Instant;

use tempfile::TempDir;

use crate::{Binaries, median, table};

const PARTS: [&str; 4] = ["Cargo.toml", "Cargo.lock", "harness_llm", "s05_session_event_log"];

pub fn report(_: &Binaries) {
    table(&["s05", "an empty program", "ratio"]);
    let pairs = [(); 3].map(|()| (seconds(false), seconds(true)));
    let (full, empty) = (median(pairs.map(|pair| pair.0)), median(pairs.map(|pair| pair.1)));
    println!("| {full:.1} s | {empty:.1} s | {:.2} |", full / empty);
}

fn seconds(emptied: bool) -> f64 {
    let copy = TempDir::new().unwrap();
    let copied = Command::new("cp")
        .arg("-R")
        .args(PARTS)
        .arg(copy.path())
        .current_dir(tests::root())
        .status();
    assert!(copied.unwrap().success());
    let write = |path: &str, text: &str| fs::write(copy.path().join(path), text).unwrap();
    let manifest = fs::read_to_string(copy.path().join("Cargo.toml")).unwrap();
    write("Cargo.toml", &manifest.replace(r#", "stages/checker", "stages/start", "tests""#, ""));
    if emptied {
        write("harness_llm/src/lib.rs", "");
        write("s05_session_event_log/src/main.rs", "fn main() {}");
    }
    let mut cargo = tests::cargo(copy.path());
    cargo.args(["build", "--quiet", "--offline", "-p", "s05", "--target-dir", "target"]);
    let started = Instant::now();
    assert!(cargo.status().unwrap().success());
    started.elapsed().as_secs_f64()
}
