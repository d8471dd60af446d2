//! `scripts/stage`: plays the model for a learner's own agent, and checks what that agent sends.
//!
//! It shares no code with the chapters, so that one mistake cannot be made on both sides.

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
use crate::stages::{PERMISSION_STAGE, STAGES};

const USAGE: &str = "usage: scripts/stage N -- COMMAND...
Runs stages 1 to N against your program, as in: scripts/stage 2 -- python3 agent.py";

fn main() -> ExitCode {
    let words: Vec<OsString> = env::args_os().skip(1).collect();
    if words.is_empty() || words[0] == "--help" || words[0] == "-h" {
        list();
        return ExitCode::SUCCESS;
    }
    match parse(&words).and_then(|(last, setup)| run(last, &setup)) {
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
        print(&format!("  {number}  {:<17}after {after}   stages/{}", stage.title, stage.text));
    }
}

fn parse(words: &[OsString]) -> Result<(usize, Setup), String> {
    let last = words[0].to_string_lossy().parse().unwrap_or(0);
    if !(1..=STAGES.len()).contains(&last) {
        return Err(format!("there is no stage {:?}; they are 1 to {}", words[0], STAGES.len()));
    }
    if words.len() < 3 || words[1] != "--" {
        return Err("after the stage, give `--` and the command that starts your program".into());
    }
    if words[2] == "cargo" {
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
        command: words[2..].iter().enumerate().map(|(at, word)| anchored(word, at == 0)).collect(),
        needs_yolo: last >= PERMISSION_STAGE,
        patience: Duration::from_secs(seconds.into()),
        interrupted: Arc::new(AtomicBool::new(false)),
    };
    Ok((last, setup))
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

fn run(last: usize, setup: &Setup) -> Result<ExitCode, String> {
    // These only raise a flag, so that the program is stopped and its folder removed.
    for signal in [SIGINT, SIGTERM, SIGHUP] {
        signal_hook::flag::register(signal, setup.interrupted.clone())
            .map_err(|error| format!("cannot handle signals: {error}"))?;
    }
    for (number, stage) in iter::zip(1.., &STAGES[..last]) {
        print(&format!("Stage {number}: {}", stage.title));
        for check in stage.checks {
            let mut scene = Scene::new(setup)?;
            let outcome = (check.run)(&mut scene);
            if setup.interrupted.load(Ordering::Relaxed) {
                return Ok(ExitCode::from(130));
            }
            if let Err(fault) = outcome {
                if setup.needs_yolo && number < PERMISSION_STAGE {
                    print("\nFrom stage 4, the earlier checks pass --yolo to your program.");
                    print("If the check below passed before, add that flag first.\n");
                }
                print(&report::failure(stage, check, &fault, &mut scene));
                print(&format!("Stage {number} failed."));
                return Ok(ExitCode::FAILURE);
            }
            print(&format!("  ok      {}", check.section));
        }
    }
    print(&format!("Stage {last} passed."));
    if let Some(next) = STAGES.get(last) {
        print(&format!("Next: stages/{}", next.text));
    }
    Ok(ExitCode::SUCCESS)
}
