//! Takes flags from the command line one by one, and remembers which were given.

use std::ffi::OsString;

use crate::plumbing::error::Error;

/// Stands for the task, where flags are named.
pub const TASK: &str = "a task";

pub struct Flags {
    /// The words before `--`, as they were given.
    words: Vec<OsString>,
    unclaimed: pico_args::Arguments,
    /// The words after `--`.
    literal: Vec<OsString>,
    given: Vec<&'static str>,
}

impl Flags {
    pub fn new(mut words: Vec<OsString>) -> Flags {
        let dashes = words.iter().position(|word| word == "--").unwrap_or(words.len());
        let literal = words.split_off(dashes).into_iter().skip(1).collect();
        Flags {
            unclaimed: pico_args::Arguments::from_vec(words.clone()),
            words,
            literal,
            given: Vec::new(),
        }
    }

    /// Takes a flag that has no value.
    pub fn switch(&mut self, flag: &'static str) -> bool {
        if self.unclaimed.contains(flag) {
            self.given.push(flag);
        }
        self.has(flag)
    }

    pub fn value(&mut self, flag: &'static str) -> Result<Option<String>, Error> {
        // After `--flag $UNSET --other`, the second flag must not become a value.
        for pair in self.words.windows(2) {
            let next = pair[1].to_string_lossy();
            if pair[0] == flag && (next == "-h" || (next.starts_with("--") && !next.contains(' ')))
            {
                return Err(Error::Usage(format!("{flag} needs a value, and {next} is a flag")));
            }
        }
        let value = self.unclaimed.opt_value_from_str(flag)?;
        if value.is_some() {
            self.given.push(flag);
        }
        Ok(value)
    }

    pub fn number(&mut self, flag: &'static str) -> Result<Option<u32>, Error> {
        let Some(text) = self.value(flag)? else { return Ok(None) };
        match text.parse() {
            Ok(number) if number > 0 => Ok(Some(number)),
            _ => Err(Error::Usage(format!("{flag} takes a whole number above 0"))),
        }
    }

    pub fn dollars(&mut self, flag: &'static str) -> Result<Option<f64>, Error> {
        let Some(text) = self.value(flag)? else { return Ok(None) };
        match text.parse::<f64>() {
            Ok(dollars) if dollars > 0.0 && dollars.is_finite() => Ok(Some(dollars)),
            _ => Err(Error::Usage(format!("{flag} takes dollars above 0, written like 0.50"))),
        }
    }

    /// For a flag that may be repeated.
    pub fn values(&mut self, flag: &'static str) -> Result<Vec<String>, Error> {
        let mut values = Vec::new();
        while let Some(value) = self.value(flag)? {
            values.push(value);
        }
        Ok(values)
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

    pub fn needs(&self, flag: &str, needed: &str) -> Result<(), Error> {
        if self.has(flag) && !self.has(needed) {
            return Err(Error::Usage(format!("{flag} needs {needed}")));
        }
        Ok(())
    }
}
