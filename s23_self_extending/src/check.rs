//! Runs the person's `--check` commands, and records the evidence.

use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};

use crate::agent::Agent;
use crate::error::Error;
use crate::event::Event;
use crate::output::{Capture, Output};
use crate::process::Exit;
use crate::rounds::Finding;
use crate::secrets::Secrets;
use crate::snapshot::Snapshot;
use crate::text;

const TIMEOUT: Duration = Duration::from_secs(30 * 60);
const MAX_OUTPUT_BYTES: usize = 8_000;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Check {
    pub command: String,
    pub folder: String,
    /// `None` if it did not run, or was killed.
    pub exit_code: Option<i32>,
    pub outcome: String,
    pub duration_ms: u64,
    pub output: String,
    /// Since the round before, or since this process took up the goal.
    pub changed_files: Vec<String>,
}

pub fn run_all(
    agent: &mut Agent,
    commands: &[String],
    files: &mut Snapshot,
) -> Result<Finding, Error> {
    let changed_files = Snapshot::take(&agent.workspace).changed_since(files);
    let mut failures = Vec::new();
    for command in commands {
        agent.record(Event::GoalVerify { command: command.clone() })?;
        let check = run(agent, command, changed_files.clone())?;
        if check.exit_code != Some(0) {
            failures.push(format!(
                "The check `{command}` failed ({}):\n{}",
                check.outcome, check.output
            ));
        }
        agent.record(Event::GoalCheck(Box::new(check)))?;
    }
    // Afterwards, so that what a check builds is not put down to the model.
    *files = Snapshot::take(&agent.workspace);
    Ok(if failures.is_empty() {
        Finding::Met("the checks passed")
    } else {
        Finding::Unmet(failures.join("\n"))
    })
}

/// Through the `Shell` seam: the model may have written the code that a check runs.
fn run(agent: &Agent, command: &str, changed_files: Vec<String>) -> Result<Check, Error> {
    let (workspace, started) = (&agent.workspace, Instant::now());
    let mut capture = Capture::default();
    let exit = if agent.harness.options.plan || agent.cancel.is_cancelled() {
        Err("not run".into())
    } else {
        workspace.run(workspace.script(command, TIMEOUT), &mut capture)
    };
    let Output { text, dropped, .. } = capture.output();
    let output = agent.harness.services.get::<Secrets>()?.redact(text);
    Ok(Check {
        command: command.into(),
        folder: workspace.root.display().to_string(),
        exit_code: if let Ok(Exit::Code(code)) = exit { Some(code) } else { None },
        outcome: exit.map_or_else(|why| why, |exit| exit.to_string()),
        duration_ms: started.elapsed().as_millis() as u64,
        output: text::bound(&output, MAX_OUTPUT_BYTES, dropped),
        changed_files,
    })
}
