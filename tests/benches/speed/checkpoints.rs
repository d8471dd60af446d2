//! What a checkpoint costs in a large workspace.

use std::path::Path;
use std::process::Command;
use std::time::Instant;
use std::{env, fs};

use tempfile::TempDir;

use crate::run::{self, Run};
use crate::{Binaries, beside_floor, ms, table};

const ROUNDS: usize = 15;

pub fn report(binaries: &Binaries) {
    let files = env::var("FILES").map_or(10_000, |count| count.parse().unwrap());
    let folder = TempDir::new().unwrap();
    let root = folder.path();
    (0..files).for_each(|number| write(root, number, 0));
    let commit = "-c user.name=a -c user.email=a@localhost -c gc.auto=0 commit -qm files";
    for line in ["init -q", "add --all", commit] {
        git(root, line);
    }
    let run = |flag: Option<&str>, steps| {
        let flags = Vec::from_iter(["--cwd", root.to_str().unwrap()].into_iter().chain(flag));
        Run::chapter(&binaries["s35"], &flags, steps, |_| "true".into())
    };
    // The first step of a turn, less the same step without its checkpoint.
    let checkpoint =
        || run(None, 1).mean_step(0..1) - run(Some("--no-checkpoints"), 1).mean_step(0..1);
    let idle_turn = |flag| {
        let started = Instant::now();
        run(flag, 0);
        ms(started.elapsed())
    };

    let first = checkpoint();
    let (mut later, mut idle) = (Vec::new(), Vec::new());
    for round in 1..=ROUNDS {
        (0..10).for_each(|number| write(root, number, round));
        later.push((checkpoint(), git(root, "status")));
        idle.push((idle_turn(None), idle_turn(Some("--no-checkpoints"))));
    }
    table(&[
        "files",
        "first checkpoint",
        "a later one / git status",
        "no change / --no-checkpoints",
    ]);
    println!("| {files} | {first:.0} ms | {} | {} |", beside_floor(&later), beside_floor(&idle));
    fs::remove_dir_all(run::home()).unwrap();
}

/// A file of about 1 KB, in a folder of 100.
fn write(root: &Path, number: usize, version: usize) {
    let folder = root.join(format!("folder{}", number / 100));
    fs::create_dir_all(&folder).unwrap();
    let text = format!("file {number}, version {version}\n").repeat(50);
    fs::write(folder.join(format!("file{number}.txt")), text).unwrap();
}

/// Gives the time that it took.
fn git(root: &Path, line: &str) -> f64 {
    let mut git = Command::new("git");
    git.args(line.split(' ')).current_dir(root).env("HOME", run::home());
    // The same git that the chapter finds.
    git.env("PATH", "/usr/bin:/bin");
    let started = Instant::now();
    assert!(git.output().unwrap().status.success());
    ms(started.elapsed())
}
