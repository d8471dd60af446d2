//! A program that was written against the released `harness_llm` compiles against today's.

use std::io::{self, Write};
use std::path::Path;
use std::process::Command;
use std::{env, fs};

use tests::{cargo, root};

const RELEASE: &str = "c369d05";
const CHAPTERS: [&str; 2] = ["s01_agent_loop", "s23_self_extending"];

#[track_caller]
fn run(command: &mut Command) {
    let output = command.output().unwrap();
    assert!(output.status.success(), "{command:?}\n{}", String::from_utf8_lossy(&output.stderr));
}

fn git() -> Command {
    let mut git = Command::new("git");
    git.current_dir(root());
    git
}

fn has_the_release() -> bool {
    let asked = git().args(["cat-file", "-e", &format!("{RELEASE}^{{commit}}")]).output();
    asked.is_ok_and(|output| output.status.success())
}

#[test]
#[ignore = "compiles two chapters from git's history"]
fn the_released_first_and_last_chapters_compile_against_todays_library() {
    if !has_the_release() {
        let why = format!("this copy lacks commit {RELEASE} (try `git fetch --unshallow`)");
        assert!(env::var_os("CI").is_none_or(|value| value.is_empty()), "{why}, and CI is set");
        // Not `eprintln!`, whose output is hidden when a test passes.
        let _ = writeln!(io::stderr(), "SKIPPED the check of the released chapters: {why}");
        return;
    }
    let folder = tempfile::tempdir().unwrap();
    let (copy, archive) = (folder.path(), folder.path().join("released.tar"));
    run(git().args(["archive", "--output"]).arg(&archive).arg(RELEASE).args(CHAPTERS));
    run(Command::new("tar").arg("-xf").arg(&archive).current_dir(copy));
    run(Command::new("cp").arg("-R").arg(root().join("harness_llm")).arg(copy));
    fs::copy(root().join("Cargo.lock"), copy.join("Cargo.lock")).unwrap();

    // Today's manifest, since today's library takes its dependencies from it.
    let manifest = fs::read_to_string(root().join("Cargo.toml")).unwrap();
    let (before, after) = manifest.split_once("members = [").unwrap();
    let (_, after) = after.split_once("]\n").unwrap();
    fs::write(copy.join("Cargo.toml"), format!("{before}members = {CHAPTERS:?}\n{after}")).unwrap();

    let target = Path::new(env!("CARGO_TARGET_TMPDIR")).join("released");
    run(cargo(copy).args(["check", "-p", "s01", "-p", "s23", "--target-dir"]).arg(target));
}
