//! Each section's check catches the mistakes that `stages/python/mistakes` lists for it.
//!
//! There, under the section's heading, a paragraph is one mistake. Its first line says what it is.
//! Lines with `-` are text of the second agent, and the lines with `+` after them take its place.
//! Each line with `!` is something that the checker must say that it expected.

use std::{fs, thread};

use tests::*;

use crate::second_agent::{PYTHON, changed};
use crate::{CHAPTERS, checker, scene, sections, yolo};

#[derive(Default)]
struct Mistake {
    section: String,
    title: String,
    changes: Vec<(String, String)>,
    reasons: Vec<String>,
}

fn mistakes(stage: usize) -> Vec<Mistake> {
    let path = root().join(format!("stages/python/mistakes/{stage}.txt"));
    let text = fs::read_to_string(path).unwrap();
    let (mut section, mut mistakes) = ("", Vec::new());
    for paragraph in text.split("\n\n") {
        match paragraph.strip_prefix("## ") {
            Some(heading) => section = heading,
            None => mistakes.push(Mistake::parse(section, paragraph)),
        }
    }
    mistakes
}

impl Mistake {
    fn parse(section: &str, paragraph: &str) -> Mistake {
        let lines: Vec<&str> = paragraph.lines().collect();
        let (section, title) = (section.into(), lines[0].into());
        let mut mistake = Mistake { section, title, ..Mistake::default() };
        for run in lines[1..].chunk_by(|a, b| a[..1] == b[..1]) {
            let texts: Vec<&str> = run.iter().map(|line| line.get(2..).unwrap_or("")).collect();
            match &run[0][..1] {
                "-" => mistake.changes.push((texts.join("\n"), String::new())),
                "+" => mistake.changes.last_mut().unwrap().1 = texts.join("\n"),
                "!" => mistake.reasons.extend(texts.into_iter().map(String::from)),
                _ => panic!("a line without a mark: {}", run[0]),
            }
        }
        mistake
    }

    fn hangs(&self) -> bool {
        self.reasons.iter().any(|reason| reason.contains("nothing happened"))
    }

    /// What went wrong, if the checker missed this mistake or gave another reason.
    fn fault(&self, stage: usize) -> Option<String> {
        if !self.hangs() {
            return self.fault_within(stage, "60");
        }
        // A hang costs the whole limit, so a short one comes first. A busy machine needs the other.
        self.fault_within(stage, "3")?;
        self.fault_within(stage, "30")
    }

    fn fault_within(&self, stage: usize, seconds: &str) -> Option<String> {
        let scene = scene();
        scene.write("agent.py", changed(&self.changes));
        let anchor = self.section.to_lowercase().replace(' ', "-");
        let launch = checker(&scene, &[&stage.to_string(), "--only", &anchor, "--"])
            .args(&[&PYTHON, "-S", "agent.py"])
            .args(yolo(stage))
            .env("STAGE_TIMEOUT_S", seconds);
        let report = launch.run().stdout;
        let expected = report.rsplit_once("\nExpected ").map_or("", |(_, expected)| expected);
        let has_reasons = self.reasons.iter().all(|reason| expected.contains(reason));
        // A change that is not Python would fail every check.
        let is_python = !report.contains("SyntaxError") && !report.contains("IndentationError");
        (!has_reasons || !is_python).then(|| format!("{} {:?}\n{report}", self.title, self.reasons))
    }
}

fn assert_caught(stages: impl Iterator<Item = usize>) {
    let mut faults = Vec::new();
    let mut waiting = Vec::new();
    for stage in stages {
        for mistake in mistakes(stage) {
            if mistake.hangs() {
                // It spends its time waiting, so the others need not.
                waiting.push(thread::spawn(move || mistake.fault(stage)));
            } else {
                faults.extend(mistake.fault(stage));
            }
        }
    }
    faults.extend(waiting.into_iter().filter_map(|thread| thread.join().unwrap()));
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn each_section_has_mistakes_that_fit_the_second_agent() {
    for stage in 1..=CHAPTERS.len() {
        let mut covered = Vec::new();
        for mistake in mistakes(stage) {
            assert!(
                !mistake.changes.is_empty() && !mistake.reasons.is_empty(),
                "{}",
                mistake.title
            );
            changed(&mistake.changes);
            covered.push(mistake.section);
        }
        covered.dedup();
        assert_eq!(covered, sections(stage));
    }
}

#[test]
#[ignore = "needs python3"]
fn stages_1_to_3_catch_theirs() {
    assert_caught(1..=3);
}

#[test]
#[ignore = "needs python3"]
fn stages_4_to_6_catch_theirs() {
    assert_caught(4..=6);
}

#[test]
#[ignore = "needs python3"]
fn stages_7_to_9_catch_theirs() {
    assert_caught(7..=9);
}

#[test]
#[ignore = "needs python3"]
fn stages_10_to_12_catch_theirs() {
    assert_caught(10..=12);
}
