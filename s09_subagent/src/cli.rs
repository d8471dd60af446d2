//! The command line.

use std::ffi::OsString;
use std::path::PathBuf;

use harness_llm::Prices;

use crate::error::Error;
use crate::policy::Rule;

pub const HELP: &str = concat!(
    "usage: ",
    env!("CARGO_PKG_NAME"),
    " [OPTIONS] [--] [TASK...]

With a task, runs one turn and exits; piped input is not read.
Without one, each line of input is a turn, and /help lists the commands.

  --demo                   run this chapter's demo, offline
  --debug                  show each request and event on standard error
  --help                   show this text
  --cwd DIR                the workspace (default: the current folder)
  --max-steps N            the most model calls in one turn (default: 50)
  --yolo                   never ask before a tool runs
  --plan                   look, but change nothing and run nothing
  --allow TOOL             do not ask before this tool (repeatable, like the next two)
  --allow 'bash:PREFIX'    do not ask before commands that start with these words
  --allow env:NAME         let commands see this secret variable
  --transcript FILE        write a new log here (default: under .harness/sessions)
  --resume FILE            go on from this log
  --continue               go on from the workspace's latest log
  --replay FILE            show a log, and exit
  --request N              with --replay: print the body of the Nth request instead
  --show-prompt            print the system prompt, and exit
  --context-report         say what fills the context: after the task, or at once
"
);

pub struct Options {
    pub cwd: PathBuf,
    pub max_steps: u32,
    pub allow: Vec<Rule>,
    pub transcript: Option<PathBuf>,
    pub resume: Option<PathBuf>,
    pub replay: Option<PathBuf>,
    pub request: Option<u32>,
    pub resume_latest: bool,
    pub show_prompt: bool,
    pub context_report: bool,
    pub yolo: bool,
    pub plan: bool,
    pub demo: bool,
    pub debug: bool,
    pub help: bool,
    pub task: Option<String>,
    /// From the model's settings, not from a flag.
    pub prices: Option<Prices>,
}

impl Options {
    pub fn parse(mut words: Vec<OsString>) -> Result<Options, Error> {
        let dashes = words.iter().position(|word| word == "--").unwrap_or(words.len());
        let literal = words.split_off(dashes).into_iter().skip(1);
        let mut flags = pico_args::Arguments::from_vec(words);
        let options = Options {
            // Flags that take a value come first, so that no value is mistaken for a flag.
            cwd: flags.opt_value_from_str("--cwd")?.unwrap_or_else(|| ".".into()),
            max_steps: number(&mut flags, "--max-steps")?.unwrap_or(50),
            allow: flags.values_from_fn("--allow", Rule::parse)?,
            transcript: flags.opt_value_from_str("--transcript")?,
            resume: flags.opt_value_from_str("--resume")?,
            replay: flags.opt_value_from_str("--replay")?,
            request: number(&mut flags, "--request")?,
            resume_latest: flags.contains("--continue"),
            show_prompt: flags.contains("--show-prompt"),
            context_report: flags.contains("--context-report"),
            yolo: flags.contains("--yolo"),
            plan: flags.contains("--plan"),
            demo: flags.contains("--demo"),
            debug: flags.contains("--debug"),
            help: flags.contains(["-h", "--help"]),
            task: task(flags.finish(), literal.collect())?,
            prices: None,
        };
        options.check().map_err(Error::Usage)?;
        Ok(options)
    }

    /// Whether the run only prints something, and so needs no log of its own.
    pub fn only_reports(&self) -> bool {
        self.show_prompt || (self.context_report && self.task.is_none())
    }

    fn check(&self) -> Result<(), String> {
        at_most_one(&[("--demo", self.demo), ("a task", self.task.is_some())])?;
        at_most_one(&[("--yolo", self.yolo), ("--plan", self.plan)])?;
        at_most_one(&[("--replay", self.replay.is_some()), ("a task", self.task.is_some())])?;
        at_most_one(&[
            ("--demo", self.demo),
            ("--transcript", self.transcript.is_some()),
            ("--resume", self.resume.is_some()),
            ("--continue", self.resume_latest),
            ("--replay", self.replay.is_some()),
        ])?;
        at_most_one(&[
            ("--demo", self.demo),
            ("--replay", self.replay.is_some()),
            ("--show-prompt", self.show_prompt),
            ("--context-report", self.context_report),
        ])?;
        at_most_one(&[("--show-prompt", self.show_prompt), ("a task", self.task.is_some())])?;
        // With `--transcript $UNSET --plan`, a safety flag would become the name of a file.
        if self.transcript.as_ref().is_some_and(|path| path.to_string_lossy().starts_with("--")) {
            return Err("--transcript needs the name of a file".into());
        }
        if self.request.is_some() && self.replay.is_none() {
            return Err("--request needs --replay FILE".into());
        }
        Ok(())
    }
}

fn number(flags: &mut pico_args::Arguments, flag: &'static str) -> Result<Option<u32>, Error> {
    match flags.opt_value_from_str::<_, String>(flag)?.map(|text| text.parse()) {
        None => Ok(None),
        Some(Ok(number @ 1..)) => Ok(Some(number)),
        Some(_) => Err(Error::Usage(format!("{flag} takes a whole number above 0"))),
    }
}

fn at_most_one(choices: &[(&str, bool)]) -> Result<(), String> {
    let mut given = choices.iter().filter(|(_, given)| *given);
    match (given.next(), given.next()) {
        (Some((first, _)), Some((second, _))) => Err(format!("give {first} or {second}, not both")),
        _ => Ok(()),
    }
}

/// The task is every word that no flag took, and every word after `--`.
fn task(unclaimed: Vec<OsString>, literal: Vec<OsString>) -> Result<Option<String>, Error> {
    let words: Vec<_> =
        unclaimed.iter().chain(&literal).map(|word| word.to_string_lossy()).collect();
    if let Some(flag) = words[..unclaimed.len()].iter().find(|word| word.starts_with('-')) {
        return Err(Error::Usage(format!("the flag {flag} is unknown or repeated")));
    }
    match words.join(" ") {
        _ if words.is_empty() => Ok(None),
        task if task.trim().is_empty() => Err(Error::Usage("the task is empty".into())),
        task => Ok(Some(task)),
    }
}
