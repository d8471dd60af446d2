//! Reads a command line, by the flags that have been declared.

use std::ffi::OsString;

use crate::os::error::Error;

/// Stands for the task, where flags are named.
pub const TASK: &str = "a task";

#[derive(Clone, Copy)]
pub struct Flag {
    /// Its name, and then a word for its value if it takes one.
    pub usage: &'static str,
    pub help: &'static str,
    rivals: &'static [&'static str],
}

impl Flag {
    pub const fn new(usage: &'static str, help: &'static str) -> Flag {
        Flag { usage, help, rivals: &[] }
    }

    /// Names the flags that would contradict this one, or be ignored beside it.
    pub const fn not_with(self, rivals: &'static [&'static str]) -> Flag {
        Flag { rivals, ..self }
    }

    fn name(&self) -> &'static str {
        self.usage.split(' ').next().unwrap_or_default()
    }
}

pub struct Flags {
    /// Each flag that was typed, with its value. That of a switch is empty.
    given: Vec<(Flag, String)>,
    /// Every word that no flag took, and every word after `--`.
    pub task: Option<String>,
    /// Whether a `-` was among them.
    pub attaches_input: bool,
}

impl Flags {
    pub fn parse(mut words: Vec<OsString>, known: &[Flag]) -> Result<Flags, Error> {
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
        Ok(Flags { given, task, attaches_input })
    }

    /// Whether it was typed.
    pub fn has(&self, name: &str) -> bool {
        if name == TASK {
            return self.task.is_some();
        }
        self.given.iter().any(|(flag, _)| flag.name() == name)
    }

    /// Refuses flags that contradict each other, or that would be ignored.
    pub fn check(&self) -> Result<(), Error> {
        for (flag, _) in &self.given {
            let name = flag.name();
            if let Some(rival) = flag.rivals.iter().find(|rival| self.has(rival)) {
                return Err(Error::Usage(format!("give {name} or {rival}, not both")));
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
