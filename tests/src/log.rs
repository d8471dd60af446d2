//! A session log, read as plain JSON.

use std::fs;
use std::path::{Path, PathBuf};

use serde_json::Value;

pub struct Log {
    pub path: PathBuf,
    pub events: Vec<Value>,
}

impl Log {
    /// Asserts that every line is JSON, and that `seq` counts from 1 without gaps.
    #[track_caller]
    pub fn read(path: &Path) -> Log {
        let text = fs::read_to_string(path).unwrap();
        let events: Vec<Value> =
            text.lines().map(|line| serde_json::from_str(line).expect(line)).collect();
        for (seq, event) in (1..).zip(&events) {
            assert_eq!(event["seq"], seq, "in {}", path.display());
        }
        Log { path: path.into(), events }
    }

    pub fn types(&self) -> Vec<&str> {
        self.events.iter().map(|event| event["type"].as_str().unwrap()).collect()
    }

    /// The types that start with one of these, such as `turn/`.
    pub fn types_of(&self, families: &[&str]) -> Vec<&str> {
        let wanted = |kind: &&str| families.iter().any(|family| kind.starts_with(family));
        self.types().into_iter().filter(wanted).collect()
    }

    /// Why each turn ended.
    pub fn turn_ends(&self) -> Vec<&str> {
        self.data("turn/end").into_iter().map(|end| end["reason"].as_str().unwrap()).collect()
    }

    /// The `data` of each event of this type.
    pub fn data(&self, kind: &str) -> Vec<&Value> {
        let events = self.events.iter().filter(|event| event["type"] == kind);
        events.map(|event| &event["data"]).collect()
    }
}
