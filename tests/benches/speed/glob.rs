//! One call of `glob` in a large repository, beside the `git ls-files` that lists the same files.

use std::fs::{self, File};
use std::path::Path;
use std::process::Command;
use std::time::Instant;

use serde_json::json;
use tempfile::TempDir;

use crate::run::{Run, function};
use crate::{Binaries, beside_floor, ms, table};

/// The first has too many matches to show. For the others, every name must be tried.
const PATTERNS: [&str; 3] = ["**/*.rs", "**/part_7/file_7.rs", "*"];

pub fn report(binaries: &Binaries) {
    let repository = large_repository();
    let root = repository.path();
    table(&["chapter", "pattern", "glob / git ls-files", "harness", "largest process"]);
    for chapter in ["s06", "s35"] {
        let words = [binaries[chapter].to_str().unwrap(), "--cwd", root.to_str().unwrap()];
        for pattern in PATTERNS {
            let pair = |_| (glob(&words, pattern).mean_step(0..1), ls_files(root));
            let times = beside_floor(&(0..9).map(pair).collect::<Vec<_>>());
            let (harness, largest) = (glob(&words, pattern).peak_mb, largest_mb(&words, pattern));
            println!("| {chapter} | `{pattern}` | {times} | {harness:.1} MB | {largest:.1} MB |");
        }
    }
}

/// `words` are the program and its first arguments.
fn glob(words: &[&str], pattern: &str) -> Run {
    let call = |_| function("glob", json!({ "pattern": pattern }));
    Run::calling(Path::new(words[0]), &words[1..], 1, call)
}

/// 100,000 tracked files in 1,000 folders, and a sparse file of 1 GB that is not tracked.
fn large_repository() -> TempDir {
    let repository = TempDir::new().unwrap();
    for number in 0..1_000 {
        let folder =
            repository.path().join(format!("src/crate_{}/part_{}", number / 25, number % 25));
        fs::create_dir_all(&folder).unwrap();
        for file in 0..100 {
            File::create(folder.join(format!("file_{file}.rs"))).unwrap();
        }
    }
    git(repository.path(), &["init", "-q"]);
    git(repository.path(), &["add", "."]);
    File::create(repository.path().join("data.bin")).unwrap().set_len(1 << 30).unwrap();
    repository
}

fn ls_files(root: &Path) -> f64 {
    let started = Instant::now();
    git(root, &["ls-files", "--cached", "--others", "--exclude-standard"]);
    ms(started.elapsed())
}

/// The peak of the chapter or of a git that it ran, whichever is higher. It takes GNU `time`.
fn largest_mb(words: &[&str], pattern: &str) -> f64 {
    let time = ["/usr/bin/time", "--format=%M", "--output=peak"];
    if !cfg!(target_os = "linux") || !Path::new(time[0]).exists() {
        return f64::NAN;
    }
    let run = glob(&[&time, words].concat(), pattern);
    let kilobytes = fs::read_to_string(run.folder.path().join("peak")).unwrap();
    kilobytes.trim().parse::<f64>().unwrap() * 1024.0 / 1e6
}

fn git(root: &Path, arguments: &[&str]) {
    let mut git = Command::new("git");
    git.env_clear().env("PATH", "/usr/bin:/bin").args(arguments).current_dir(root);
    assert!(git.output().unwrap().status.success());
}
