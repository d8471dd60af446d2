//! One attempt at one task. The check decides how it went, whatever the agent says.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use crate::agent::client::Client;
use crate::agent::{Agent, turn_end};
use crate::cli::Options;
use crate::conversation::front_end::Approver;
use crate::conversation::front_end::plain::Plain;
use crate::evals::score::Effort;
use crate::evals::task::EvalTask;
use crate::os::capture::Capture;
use crate::os::error::Error;
use crate::os::process::Exit;
use crate::os::scratch::Scratch;
use crate::secrets::Secrets;
use crate::session::records::Source;
use crate::session::{SessionChoice, journal};
use crate::start;

const CHECK_TIMEOUT: Duration = Duration::from_secs(10 * 60);

#[derive(Clone, Copy, PartialEq)]
pub enum Outcome {
    Passed,
    Failed,
    /// The server failed. That says nothing about the agent, so it counts neither way.
    Void,
}

#[derive(Clone)]
pub struct Trial {
    pub task: String,
    pub outcome: Outcome,
    /// How the turn and the check ended, or what the server said.
    pub detail: String,
    pub effort: Effort,
    pub log: PathBuf,
}

pub fn run(
    options: &mut Options,
    task: &EvalTask,
    client: &Client,
    log: &Path,
) -> Result<Trial, Error> {
    let copy = Scratch::new().map_err(Error::Fatal)?;
    task.files.copy_to(copy.folder()).map_err(Error::Fatal)?;
    options.cwd = copy.folder().into();
    options.session = SessionChoice::New(Some(log.into()));
    // A call that needs approval is denied. A person's help would be measured too.
    let nobody: Approver = Box::new(|_, _| None);
    let mut agent = start::agent(options, client.share(), nobody, Arc::new(Plain::default()))?;

    agent.inbox().say(Source::User, &task.request);
    let end = agent.run_turn();
    // This stops its jobs and its team, so that they cannot watch the check.
    agent.close()?;
    if let Err(Error::Fatal(why)) = end {
        return Err(Error::Fatal(why));
    }

    // We ask the client, and not `end`, since the request that failed may have been a child's.
    let (outcome, detail) = match client.take_failure()? {
        Some(cause) => (Outcome::Void, cause),
        None => {
            let exit =
                check(&agent, task, &log.with_extension("check.txt")).map_err(Error::Fatal)?;
            let outcome = if exit == Exit::Code(0) { Outcome::Passed } else { Outcome::Failed };
            (outcome, format!("turn: {}; check: {exit}", turn_end::reason(&end)))
        }
    };
    let effort = Effort::of(agent.events());
    Ok(Trial { task: task.name.clone(), outcome, detail, effort, log: log.into() })
}

/// Through the agent's own shell, sandbox and all: a check runs code that the model wrote.
fn check(agent: &Agent, task: &EvalTask, output_file: &Path) -> Result<Exit, String> {
    // The check comes on standard input, so it is never a file in the workspace.
    let mut script = agent.workspace().script(r#"check=$(cat) && eval "$check""#, CHECK_TIMEOUT);
    script.input = Some(task.check.clone());
    let mut capture = Capture::default();
    let exit = agent.workspace().run(script, &mut capture)?;
    let output = agent.service::<Secrets>()?.redact(capture.text());
    fs::write(output_file, output)
        .map_err(|error| journal::unwritable(output_file, error).to_string())?;
    Ok(exit)
}
