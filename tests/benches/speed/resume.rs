//! How long a long session takes to resume, up to the arrival of its next request.

use std::path::Path;
use std::process::Command;
use std::time::Instant;
use std::{env, fs};

use serde_json::Value;

use crate::run::{Run, command};
use crate::steps::whole_history;
use crate::{Binaries, COMPARED, beside_floor, median, ms, table};

pub fn report(binaries: &Binaries) {
    table(&["chapter", "10,000 events", "100,000 events / parsing them", "100,000 to 10,000"]);
    for chapter in COMPARED {
        let sample =
            Run::chapter(&binaries[chapter], &["--transcript", "sample.jsonl"], 3, command);
        let events = fs::read_to_string(sample.folder.path().join("sample.jsonl")).unwrap();
        let log = sample.folder.path().join("long.jsonl");
        let flags = [whole_history(chapter), &["--resume", log.to_str().unwrap()]].concat();
        let [short, long] = [10_000, 100_000].map(|count| {
            let text = lengthen(&events, count);
            let round = |_| {
                fs::write(&log, &text).unwrap();
                let floor = parse_time(&log);
                (Run::chapter(&binaries[chapter], &flags, 0, command).first_request(), floor)
            };
            (0..7).map(round).collect::<Vec<_>>()
        });
        let [small, large] =
            [&short, &long].map(|pairs| median(pairs.iter().map(|(time, _)| *time)));
        println!("| {chapter} | {small:.2} ms | {} | {:.1} |", beside_floor(&long), large / small);
    }
}

/// A real log's first step, and then its second over and over, each time with a call of its own.
fn lengthen(log: &str, count: usize) -> String {
    let lines: Vec<&str> = log.lines().collect();
    let mut steps = lines.split_inclusive(|line| line.contains("\"step/end\""));
    let (first, second) = (steps.next().unwrap(), steps.next().unwrap());
    let repeat =
        |number| second.iter().map(move |line| line.replace("call_2", &format!("call_{number}")));
    let lines = first.iter().map(|line| line.to_string()).chain((2..).flat_map(repeat));
    let renumber = |(seq, line): (usize, String)| {
        let mut event: Value = serde_json::from_str(&line).unwrap();
        event["seq"] = seq.into();
        format!("{event}\n")
    };
    (1..=count).zip(lines).map(renumber).collect()
}

fn parse_time(log: &Path) -> f64 {
    let started = Instant::now();
    let status = Command::new(env::current_exe().unwrap()).arg("--floor-parse").arg(log).status();
    assert!(status.unwrap().success());
    ms(started.elapsed())
}
