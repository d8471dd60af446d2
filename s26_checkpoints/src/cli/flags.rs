//! Takes flags from the command line one by one, and remembers which were given.

use std::ffi::OsString;

use crate::plumbing::error::Error;
use crate::plumbing::json_file;
use crate::settings::{Setting, Settings};

/// Stands for the task, where flags are named.
pub const TASK: &str = "a task";

pub struct Flags {
    /// The words before `--`, as they were given.
    words: Vec<OsString>,
    unclaimed: pico_args::Arguments,
    /// The words after `--`.
    literal: Vec<OsString>,
    given: Vec<&'static str>,
    /// What a flag falls back to. Each flag that is taken becomes the top layer.
    pub settings: Settings,
}

impl Setting {
    /// The value as it would be typed after a flag.
    pub(super) fn text(&self) -> String {
        json_file::as_text(&self.value)
    }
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
            settings: Settings::default(),
        }
    }

    /// Takes a flag that has no value.
    pub fn switch(&mut self, flag: &'static str) -> bool {
        if !self.has(flag) && self.unclaimed.contains(flag) {
            self.given.push(flag);
            self.settings.add_flag(key_of(flag), true.into());
        }
        self.has(flag) || self.settings.is_on(key_of(flag))
    }

    pub fn value(&mut self, flag: &'static str) -> Result<Option<String>, Error> {
        let typed = self.typed(flag)?;
        Ok(typed.or(self.settings.winner(key_of(flag)).map(Setting::text)))
    }

    /// Refuses a flag's value, and names the file if it came from one.
    pub fn fault(&self, flag: &str, why: &str) -> Error {
        match self.settings.winner(key_of(flag)) {
            Some(setting) if !self.has(flag) => setting.fault(&format!("`{}` {why}", setting.key)),
            _ => Error::Usage(format!("{flag} {why}")),
        }
    }

    fn typed(&mut self, flag: &'static str) -> Result<Option<String>, Error> {
        // After `--flag $UNSET --other`, the second flag must not become a value.
        for pair in self.words.windows(2) {
            let next = pair[1].to_string_lossy();
            if pair[0] == flag && (next == "-h" || (next.starts_with("--") && !next.contains(' ')))
            {
                return Err(Error::Usage(format!("{flag} needs a value, and {next} is a flag")));
            }
        }
        let value: Option<String> = self.unclaimed.opt_value_from_str(flag)?;
        if let Some(text) = &value {
            self.settings.add_flag(key_of(flag), text.as_str().into());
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
        let mut values: Vec<String> =
            self.settings.all(key_of(flag)).into_iter().map(Setting::text).collect();
        while let Some(value) = self.typed(flag)? {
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
        if self.has(flag) && !self.has(needed) && !self.settings.is_on(key_of(needed)) {
            return Err(Error::Usage(format!("{flag} needs {needed}")));
        }
        Ok(())
    }
}

/// A flag that is about one run, such as `--resume`, has a key that no file may hold.
fn key_of(flag: &str) -> &str {
    flag.trim_start_matches('-')
}
