//! Runs the person's `--check` commands, and records the evidence.

use std::time::{Duration, Instant};

use crate::agent::Agent;
use crate::conversation::tell;
use crate::features::goal::rounds::Finding;
use crate::os::capture::Capture;
use crate::os::error::Error;
use crate::os::process::Exit;
use crate::os::text;
use crate::secrets::Secrets;
use crate::session::event::Event;
use crate::session::records::{Check, Terms};
use crate::workspace::boundary::Access;
use crate::workspace::stamps::Stamps;

const TIMEOUT: Duration = Duration::from_secs(30 * 60);
const MAX_OUTPUT_BYTES: usize = 8_000;
const MAX_FILES: usize = 200;

/// The files that changed, or why they could not be listed.
type Changed = Result<Vec<String>, String>;

pub fn run_all(agent: &mut Agent, terms: &Terms, files: &mut Stamps) -> Result<Finding, Error> {
    let changed = changed_since(agent, files);
    let mut failures = Vec::new();
    for command in &terms.checks {
        agent.record(Event::GoalVerify { command: command.clone() })?;
        let check = run(agent, command, changed.clone()).map_err(Error::Fatal)?;
        if !check.passed() {
            let Check { outcome, output, .. } = &check;
            failures.push(format!("The check `{command}` failed ({outcome}):\n{output}"));
        }
        agent.record(Event::GoalCheck(Box::new(check)))?;
    }
    // Afterwards, so that what a check builds is not put down to the model.
    *files = Stamps::take(agent.workspace().root());
    if failures.is_empty() {
        return Ok(Finding::Met("the checks passed"));
    }
    Ok(Finding::Unmet(failures.join("\n")))
}

/// Through the `Shell` seam: the model may have written the code that a check runs.
fn run(agent: &Agent, command: &str, changed: Changed) -> Result<Check, String> {
    let workspace = agent.workspace();
    let started = Instant::now();
    let mut capture = Capture::default();
    let exit = if agent.config().is_plan || agent.cancel().is_cancelled() {
        Err("not run".into())
    } else {
        workspace.run(workspace.script(command, TIMEOUT), &mut capture)
    };
    let (exit_code, outcome) = match exit {
        Ok(Exit::Code(code)) => (Some(code), Exit::Code(code).to_string()),
        Ok(killed) => (None, killed.to_string()),
        Err(why) => (None, why),
    };
    let output = agent.service::<Secrets>()?.redact(capture.text());
    Ok(Check {
        command: command.into(),
        folder: workspace.root().display().to_string(),
        exit_code,
        outcome,
        duration_ms: started.elapsed().as_millis() as u64,
        output: text::truncate(&output, MAX_OUTPUT_BYTES, capture.dropped()),
        listing_error: changed.clone().err(),
        changed_files: changed.unwrap_or_default(),
    })
}

fn changed_since(agent: &Agent, before: &Stamps) -> Changed {
    let warn =
        |why: &String| tell::warn(&format!("the goal cannot tell which files change: {why}"));
    let mut paths = before.changed().inspect_err(warn)?;
    // The session's own log is not the model's work.
    paths.retain(|path| agent.workspace().locate(path, Access::Looks).is_ok());
    paths.truncate(MAX_FILES);
    Ok(paths)
}
