//! `scripts/stage`: plays the model for a learner's own agent, and checks what that agent sends.
//!
//! It shares no code with the chapters, so that one mistake cannot be made on both sides.

mod mcp_server;
mod process;
mod report;
mod request;
mod scene;
mod server;
mod stages;

use std::ffi::OsString;
use std::io::{self, Write};
use std::path::{self, Path};
use std::process::ExitCode;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;
use std::{env, iter};

use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};

use crate::scene::{Scene, Setup};
use crate::stages::{Check, PERMISSION_STAGE, STAGES, TOOLS_STAGE};

const USAGE: &str = "usage: scripts/stage N [--only [SECTION]] -- COMMAND...
Runs stages 1 to N against your program, as in: scripts/stage 2 -- python3 agent.py
With --only it runs stage N alone, or one section of it, as in: --only run-the-calls";

/// Which checks to run.
struct Choice {
    first: usize,
    last: usize,
    /// The anchor of a section, if only that one is to run.
    section: Option<String>,
}

fn main() -> ExitCode {
    let words: Vec<OsString> = env::args_os().skip(1).collect();
    if words.is_empty() || words[0] == "--help" || words[0] == "-h" {
        list();
        return ExitCode::SUCCESS;
    }
    if words[0] == mcp_server::FLAG {
        return mcp_server::serve(&words[1..]);
    }
    match parse(&words).and_then(|(choice, setup)| run(&choice, &setup)) {
        Ok(status) => status,
        Err(error) => {
            let _ = writeln!(io::stderr(), "error: {error}\n{USAGE}");
            ExitCode::from(2)
        }
    }
}

/// The exit status is the verdict, so it does not matter if nobody reads this.
fn print(text: &str) {
    let _ = writeln!(io::stdout(), "{text}");
}

fn list() {
    print(&format!("{USAGE}\n"));
    for (number, stage) in iter::zip(1.., STAGES) {
        let after = &stage.chapter[..3];
        print(&format!("  {number:>2}  {:<17}after {after}   stages/{}", stage.title, stage.text));
    }
}

fn parse(words: &[OsString]) -> Result<(Choice, Setup), String> {
    let dashes = words.iter().position(|word| word == "--").unwrap_or(words.len());
    let command = words.get(dashes + 1..).unwrap_or_default();
    if command.is_empty() {
        return Err("after the stage, give `--` and the command that starts your program".into());
    }
    let choice = choose(&words[..dashes])?;
    if command[0] == "cargo" {
        return Err("cargo would not find your project from the check's temporary folder; \
                    build it first, and give the binary, such as target/debug/agent"
            .into());
    }
    let seconds = match env::var("STAGE_TIMEOUT_S") {
        Ok(text) => text.parse().ok().filter(|seconds: &u32| *seconds > 0),
        Err(_) => Some(15),
    };
    let seconds = seconds.ok_or("STAGE_TIMEOUT_S must be a whole number above 0")?;
    let setup = Setup {
        command: command.iter().enumerate().map(|(at, word)| anchored(word, at == 0)).collect(),
        needs_yolo: choice.last >= PERMISSION_STAGE,
        patience: Duration::from_secs(seconds.into()),
        interrupted: Arc::new(AtomicBool::new(false)),
    };
    Ok((choice, setup))
}

fn choose(words: &[OsString]) -> Result<Choice, String> {
    let words: Vec<&str> = words.iter().map(|word| word.to_str().unwrap_or_default()).collect();
    let number = words.first().unwrap_or(&"");
    let last = number.parse().unwrap_or(0);
    if !(1..=STAGES.len()).contains(&last) {
        return Err(format!("there is no stage {number:?}; they are 1 to {}", STAGES.len()));
    }
    match words[1..] {
        [] => Ok(Choice { first: 1, last, section: None }),
        ["--only"] => Ok(Choice { first: last, last, section: None }),
        ["--only", section] => {
            let known: Vec<String> = STAGES[last - 1].checks.iter().map(Check::anchor).collect();
            if !known.iter().any(|anchor| anchor == section) {
                let known = known.join(", ");
                return Err(format!("stage {last} has no section {section:?}; it has {known}"));
            }
            Ok(Choice { first: last, last, section: Some(section.into()) })
        }
        _ => Err(format!("cannot understand {:?} before the `--`", words[1..].join(" "))),
    }
}

/// The program runs in another folder, so a word that names a file here gets its whole path.
fn anchored(word: &OsString, is_program: bool) -> OsString {
    let path = Path::new(word);
    let has_slash = word.to_string_lossy().contains('/');
    // A program without a slash is looked for in `PATH`, as a shell would.
    let is_path = if has_slash { path.exists() } else { !is_program && path.is_file() };
    match path::absolute(path) {
        Ok(whole) if is_path => whole.into(),
        _ => word.clone(),
    }
}

fn run(choice: &Choice, setup: &Setup) -> Result<ExitCode, String> {
    // These only raise a flag, so that the program is stopped and its folder removed.
    for signal in [SIGINT, SIGTERM, SIGHUP] {
        signal_hook::flag::register(signal, setup.interrupted.clone())
            .map_err(|error| format!("cannot handle signals: {error}"))?;
    }
    for number in choice.first..=choice.last {
        let stage = &STAGES[number - 1];
        print(&format!("Stage {number}: {}", stage.title));
        for check in stage.checks {
            if choice.section.as_ref().is_some_and(|section| *section != check.anchor()) {
                continue;
            }
            let mut scene = Scene::new(setup)?;
            let outcome = (check.run)(&mut scene);
            if setup.interrupted.load(Ordering::Relaxed) {
                return Ok(ExitCode::from(130));
            }
            if let Err(fault) = outcome {
                print(&report::failure(stage, check, &fault, &mut scene));
                if let Some(hint) = yolo_hint(number, setup) {
                    print(hint);
                }
                print(&format!("Stage {number} failed."));
                return Ok(ExitCode::FAILURE);
            }
            print(&format!("  ok      {}", check.section));
        }
    }
    if choice.section.is_none() {
        print(&format!("Stage {} passed.", choice.last));
        if let Some(next) = STAGES.get(choice.last) {
            print(&format!("Next: stages/{}", next.text));
        }
    }
    Ok(ExitCode::SUCCESS)
}

/// An early stage can fail for no other reason than that `--yolo` is passed, or that it is not.
fn yolo_hint(failed: usize, setup: &Setup) -> Option<&'static str> {
    if failed >= PERMISSION_STAGE || setup.command.iter().any(|word| word == "--yolo") {
        return None;
    }
    if setup.needs_yolo {
        return Some(
            "From stage 4, the earlier checks pass --yolo to your program.\n\
             If this check passed before, add that flag first.\n",
        );
    }
    if failed >= TOOLS_STAGE {
        return Some(
            "Before stage 4, the checks do not pass --yolo.\n\
             If your program already asks for permission, end your command with --yolo.\n",
        );
    }
    None
}
