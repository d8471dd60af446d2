//! The checker of the stages passes right programs, fails wrong ones, and says why.

mod chapters;
mod command_line;
mod mistakes;
mod second_agent;

use std::fs;
use std::path::PathBuf;
use std::sync::LazyLock;

use tests::*;

/// The first chapter that passes each stage, when it is run alone.
const CHAPTERS: [u32; 12] = [1, 2, 3, 4, 5, 7, 9, 10, 17, 2, 2, 27];

static CHECKER: LazyLock<PathBuf> =
    LazyLock::new(|| build(&root(), &["stage"], &[]).unwrap().remove("stage").unwrap());

fn scene() -> Scene {
    all()[0].scene()
}

/// The limit on time is long, so that a busy machine fails no right program.
fn checker<'a>(scene: &'a Scene, arguments: &[&str]) -> Launch<'a> {
    scene.launch_program(CHECKER.clone()).args(arguments).env("STAGE_TIMEOUT_S", "60")
}

fn check(scene: &Scene, stage: usize, command: &[&str]) -> Outcome {
    checker(scene, &[&stage.to_string(), "--"]).args(command).run()
}

/// For an agent that has permissions, since the checks pass `--yolo` only from stage 4.
fn yolo(stage: usize) -> &'static [&'static str] {
    if stage < 4 { &["--yolo"] } else { &[] }
}

/// Asserts that the checker fails in this stage, and points to a section that exists.
#[track_caller]
fn assert_fails(outcome: Outcome, stage: usize, reason: &str) -> String {
    let report = outcome.exits(1).stdout;
    assert_has(&report, &format!("Stage {stage} failed."));
    assert_has(report.split_once("\nExpected ").unwrap().1, reason);
    let (_, section) = report.split_once("  FAILED  ").unwrap();
    let (_, text) = report.split_once("\nRead ").unwrap();
    let text = fs::read_to_string(root().join(text.split('#').next().unwrap())).unwrap();
    assert_has(&text, &format!("\n## {}\n", section.lines().next().unwrap()));
    report
}

/// The sections of a stage's text that have a check.
fn sections(stage: usize) -> Vec<String> {
    let mut files = fs::read_dir(root().join("stages")).unwrap().map(Result::unwrap);
    let prefix = format!("{stage}-");
    let is_its_page = |name: &str| name.starts_with(&prefix) && !name.ends_with(".zh.md");
    let file = files.find(|file| is_its_page(&file.file_name().to_string_lossy())).unwrap();
    let text = fs::read_to_string(file.path()).unwrap();
    let headings = text.lines().filter_map(|line| line.strip_prefix("## "));
    headings.filter(|heading| *heading != "Worth knowing").map(String::from).collect()
}
