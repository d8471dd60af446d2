//! One attempt at one task. The check decides how it went, whatever the agent says.

use std::fs;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use harness_llm::{ErrorKind, Usage};
use serde::Serialize;

use crate::agent::{Agent, turn_end};
use crate::cli::Options;
use crate::conversation::front_end::plain::Plain;
use crate::evals::task::EvalTask;
use crate::permission::approval::Approver;
use crate::permission::secrets::Secrets;
use crate::plumbing::capture::Capture;
use crate::plumbing::client::Client;
use crate::plumbing::error::Error;
use crate::plumbing::journal;
use crate::plumbing::process::Exit;
use crate::session::event::Event;
use crate::session::records::Source;
use crate::session::{SessionChoice, usage};
use crate::start;

const CHECK_TIMEOUT: Duration = Duration::from_secs(10 * 60);

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Outcome {
    Passed,
    Failed,
    /// The server failed. That says nothing about the agent, so it counts neither way.
    Void,
}

#[derive(Clone, Serialize)]
pub struct Trial {
    pub task: String,
    pub outcome: Outcome,
    /// How the turn and the check ended, or what the server said.
    pub detail: String,
    pub steps: usize,
    pub denied: usize,
    pub usage: Option<Usage>,
    pub cost: Option<f64>,
    pub log: String,
}

/// Gives `None` if the person cancelled it.
pub fn run(
    options: &mut Options,
    task: &EvalTask,
    copy: &Path,
    log: &Path,
    client: &Client,
) -> Result<Option<Trial>, Error> {
    options.cwd = copy.into();
    options.session = SessionChoice::New(Some(log.into()));
    // A call that needs approval is denied. A person's help would be measured too.
    let nobody: Approver = Box::new(|_, _| None);
    let mut agent = start::agent(options, client.share(), nobody, Arc::new(Plain::default()))?;
    agent.inbox().say(Source::User, &task.request);
    let end = agent.run_turn();
    // This stops its jobs and its team, so that nothing of the agent's is running beside the check.
    agent.close()?;
    if let Err(Error::Fatal(why)) = end {
        return Err(Error::Fatal(why));
    }

    // The client is asked, and not `end`, since the request that failed may have been a child's.
    let (outcome, detail) = match client.take_failure() {
        // A wrong key would be wrong in every trial.
        Some(error) if matches!(error.kind, ErrorKind::Settings | ErrorKind::Authentication) => {
            return Err(error.into());
        }
        Some(error) => (Outcome::Void, error.cause),
        None => {
            let exit = check(&agent, task, &log.with_extension("check.txt"))?;
            let outcome = if exit == Exit::Code(0) { Outcome::Passed } else { Outcome::Failed };
            (outcome, format!("turn: {}; check: {exit}", turn_end::reason(&end)))
        }
    };
    if options.cancel.is_cancelled() {
        return Ok(None);
    }
    let events = agent.events();
    let used = usage::total(events);
    Ok(Some(Trial {
        task: task.name.clone(),
        outcome,
        detail,
        steps: events.iter().filter(|event| matches!(event, Event::StepStart {})).count(),
        denied: events.iter().filter(|event| is_denial(event)).count(),
        usage: used.tokens,
        cost: used.dollars,
        log: log.display().to_string(),
    }))
}

/// Through the agent's own shell, sandbox and all: a check runs code that the model wrote.
fn check(agent: &Agent, task: &EvalTask, output_file: &Path) -> Result<Exit, Error> {
    let workspace = agent.workspace();
    // The check comes on standard input, so it is never a file in the workspace.
    let mut script = workspace.script(r#"eval "$(cat)""#, CHECK_TIMEOUT);
    script.input = Some(task.check.clone());
    let mut capture = Capture::default();
    let exit = workspace.run(script, &mut capture).map_err(Error::Fatal)?;
    let output = agent.service::<Secrets>().map_err(Error::Fatal)?.redact(capture.text());
    fs::write(output_file, output).map_err(|error| journal::unwritable(output_file, error))?;
    Ok(exit)
}

fn is_denial(event: &Event) -> bool {
    matches!(event, Event::PermissionDecision { decision, .. } if !decision.allowed)
}
