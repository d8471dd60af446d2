//! Reads a command line, by the flags that have been declared.

use std::ffi::OsString;

use crate::os::error::Error;
use crate::settings::keys::Key;
use crate::settings::{Setting, Settings};

/// Stands for the task, where flags are named.
pub const TASK: &str = "a task";

#[derive(Clone, Copy)]
pub struct Flag {
    /// Its name, and then a word for its value if it takes one.
    pub usage: &'static str,
    pub help: &'static str,
    rivals: &'static [&'static str],
    pub is_repeatable: bool,
    needs: Option<&'static str>,
    is_task: bool,
}

impl Flag {
    pub const fn new(usage: &'static str, help: &'static str) -> Flag {
        Flag { usage, help, rivals: &[], is_repeatable: false, needs: None, is_task: false }
    }

    /// Names the flags that would contradict this one, or be ignored beside it.
    pub const fn not_with(self, rivals: &'static [&'static str]) -> Flag {
        Flag { rivals, ..self }
    }

    pub const fn repeatable(self) -> Flag {
        Flag { is_repeatable: true, ..self }
    }

    pub const fn needing(self, flag: &'static str) -> Flag {
        Flag { needs: Some(flag), ..self }
    }

    /// For a flag that gives the agent its work, as a task does.
    pub const fn in_place_of_a_task(self) -> Flag {
        Flag { is_task: true, ..self }
    }

    fn name(&self) -> &'static str {
        self.usage.split(' ').next().unwrap_or_default()
    }
}

#[derive(Clone)]
pub struct Flags {
    /// Each flag that was typed, with its value. That of a switch is empty.
    given: Vec<(Flag, String)>,
    /// Every word that no flag took, and every word after `--`.
    pub task: Option<String>,
    /// Whether a `-` was among them.
    pub attaches_input: bool,
    /// What a flag falls back to. The flags themselves are its top layer.
    pub settings: Settings,
}

impl Flags {
    pub fn parse(mut words: Vec<OsString>, known: &[Flag], keys: Vec<Key>) -> Result<Flags, Error> {
        let dashes = words.iter().position(|word| word == "--").unwrap_or(words.len());
        let literal: Vec<OsString> = words.split_off(dashes).into_iter().skip(1).collect();
        let mut unclaimed = pico_args::Arguments::from_vec(words.clone());
        let mut given = Vec::new();
        for flag in known {
            given.extend(
                take(flag, &words, &mut unclaimed)?.into_iter().map(|value| (*flag, value)),
            );
        }
        let mut rest = unclaimed.finish();
        let attaches_input = rest.iter().any(|word| word == "-");
        rest.retain(|word| word != "-");
        let task = task(&rest, &literal, attaches_input)?;
        let mut settings = Settings::new(keys);
        for (flag, text) in &given {
            let value = if flag.usage.contains(' ') { text.as_str().into() } else { true.into() };
            settings.add_flag(key_of(flag.name()), value);
        }
        Ok(Flags { given, task, attaches_input, settings })
    }

    /// Whether it was typed.
    pub fn has(&self, name: &str) -> bool {
        if name == TASK {
            return self.task.is_some() || self.given.iter().any(|(flag, _)| flag.is_task);
        }
        self.given.iter().any(|(flag, _)| flag.name() == name)
    }

    /// Whether it is on, by a flag or in a file.
    pub fn is_on(&self, name: &str) -> bool {
        self.settings.is_on(key_of(name))
    }

    pub fn value(&self, name: &str) -> Option<String> {
        self.settings.winner(key_of(name)).map(Setting::text)
    }

    pub fn values(&self, name: &str) -> Vec<String> {
        self.settings.all(key_of(name)).into_iter().map(Setting::text).collect()
    }

    pub fn number(&self, name: &str) -> Result<Option<u32>, Error> {
        let Some(text) = self.value(name) else { return Ok(None) };
        match text.parse() {
            Ok(number) if number > 0 => Ok(Some(number)),
            _ => Err(Error::Usage(format!("{name} takes a whole number above 0"))),
        }
    }

    /// Refuses a flag's value, and names the file if it came from one.
    pub fn fault(&self, name: &str, why: &str) -> Error {
        match self.settings.winner(key_of(name)) {
            Some(setting) if !self.has(name) => setting.fault(&format!("`{}` {why}", setting.key)),
            _ => Error::Usage(format!("{name} {why}")),
        }
    }

    /// Refuses flags that contradict each other, or that would be ignored.
    pub fn check(&self) -> Result<(), Error> {
        for (flag, _) in &self.given {
            let name = flag.name();
            if flag.is_task && self.task.is_some() {
                return Err(Error::Usage(format!("give {name} or {TASK}, not both")));
            }
            if let Some(rival) = flag.rivals.iter().find(|rival| self.has(rival)) {
                return Err(Error::Usage(format!("give {name} or {rival}, not both")));
            }
            if let Some(needed) = flag.needs
                && !self.has(needed)
                && !self.is_on(needed)
            {
                return Err(Error::Usage(format!("{name} needs {needed}")));
            }
        }
        Ok(())
    }
}

/// Takes one flag out of `unclaimed`, and gives a value for each time that it was there.
fn take(
    flag: &Flag,
    words: &[OsString],
    unclaimed: &mut pico_args::Arguments,
) -> Result<Vec<String>, Error> {
    let name = flag.name();
    if name == flag.usage {
        let is_given = unclaimed.contains(name) || (name == "--help" && unclaimed.contains("-h"));
        return Ok(if is_given { vec![String::new()] } else { Vec::new() });
    }
    // After `--flag $UNSET --other`, the second flag must not become a value.
    for pair in words.windows(2) {
        let next = pair[1].to_string_lossy();
        if pair[0] == name && (next == "-h" || (next.starts_with("--") && !next.contains(' '))) {
            return Err(Error::Usage(format!("{name} needs a value, and {next} is a flag")));
        }
    }
    if flag.is_repeatable {
        return Ok(unclaimed.values_from_str(name)?);
    }
    Ok(Vec::from_iter(unclaimed.opt_value_from_str(name)?))
}

fn task(
    rest: &[OsString],
    literal: &[OsString],
    attaches_input: bool,
) -> Result<Option<String>, Error> {
    let words: Vec<_> = rest.iter().chain(literal).map(|word| word.to_string_lossy()).collect();
    if let Some(flag) = words[..rest.len()].iter().find(|word| word.starts_with('-')) {
        return Err(Error::Usage(format!("the flag {flag} is unknown or repeated")));
    }
    if words.is_empty() && !attaches_input {
        return Ok(None);
    }
    let task = words.join(" ");
    if task.trim().is_empty() && !attaches_input {
        return Err(Error::Usage("the task is empty".into()));
    }
    Ok(Some(task))
}

/// A flag that is about one run, such as `--resume`, has a key that no file may hold.
fn key_of(name: &str) -> &str {
    name.trim_start_matches('-')
}
