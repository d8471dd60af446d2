//! Takes flags from the command line one by one, and remembers which were given.

use std::ffi::OsString;

use crate::plumbing::error::Error;

/// Stands for the task, where flags are named.
pub const TASK: &str = "a task";

pub struct Flags {
    unclaimed: pico_args::Arguments,
    /// The words after `--`.
    literal: Vec<OsString>,
    given: Vec<&'static str>,
}

impl Flags {
    pub fn new(mut words: Vec<OsString>) -> Flags {
        let dashes = words.iter().position(|word| word == "--").unwrap_or(words.len());
        let literal = words.split_off(dashes).into_iter().skip(1).collect();
        Flags { unclaimed: pico_args::Arguments::from_vec(words), literal, given: Vec::new() }
    }

    /// Takes a flag that has no value.
    pub fn switch(&mut self, flag: &'static str) -> bool {
        if self.unclaimed.contains(flag) {
            self.given.push(flag);
        }
        self.has(flag)
    }

    /// The task is every word that no flag took, and every word after `--`. So take it last.
    pub fn task(&mut self) -> Result<Option<String>, Error> {
        let mut unclaimed = self.unclaimed.clone().finish();
        if unclaimed.iter().any(|word| word == "-") {
            self.given.push("-");
            unclaimed.retain(|word| word != "-");
        }
        let words: Vec<_> =
            unclaimed.iter().chain(&self.literal).map(|word| word.to_string_lossy()).collect();
        if let Some(flag) = words[..unclaimed.len()].iter().find(|word| word.starts_with('-')) {
            return Err(Error::Usage(format!("the flag {flag} is unknown or repeated")));
        }
        if words.is_empty() && !self.has("-") {
            return Ok(None);
        }
        let task = words.join(" ");
        if task.trim().is_empty() && !self.has("-") {
            return Err(Error::Usage("the task is empty".into()));
        }
        self.given.push(TASK);
        Ok(Some(task))
    }

    /// Whether it was among those taken so far.
    pub fn has(&self, flag: &str) -> bool {
        self.given.contains(&flag)
    }

    pub fn at_most_one(&self, flags: &[&str]) -> Result<(), Error> {
        let mut given = flags.iter().filter(|flag| self.has(flag));
        match (given.next(), given.next()) {
            (Some(first), Some(second)) => {
                Err(Error::Usage(format!("give {first} or {second}, not both")))
            }
            _ => Ok(()),
        }
    }
}
