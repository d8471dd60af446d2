//! A hook is a command that is run at an event. It reads JSON, and says no with exit status 2.

use std::path::{Path, PathBuf};
use std::time::Duration;

use regex_lite::Regex;
use serde::Deserialize;
use serde_json::Value;

use crate::agent::Agent;
use crate::context::window;
use crate::extension::hooks::payload;
use crate::permission::secrets::Secrets;
use crate::plumbing::capture::{Capture, SharedCapture};
use crate::plumbing::error::Error;
use crate::plumbing::process::Exit;
use crate::plumbing::ruling::Ruling;
use crate::plumbing::{launcher, text, ui};
use crate::session::event::Event;
use crate::session::records::HookRun;
use crate::settings::Origin;
use crate::wiring::service::Service;
use crate::workspace::local::LocalShell;
use crate::workspace::seams::Shell;

const MAX_TEXT_BYTES: usize = 10_000;

#[derive(Clone)]
pub struct Hook {
    pub event: HookEvent,
    /// Narrows the event to some tools, or to some ways that a session starts.
    pub matcher: Regex,
    pub command: String,
    pub timeout: Duration,
    pub origin: Origin,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
pub enum HookEvent {
    SessionStart,
    UserPromptSubmit,
    PreToolUse,
    PostToolUse,
    Stop,
}

pub struct Hooks {
    pub list: Vec<Hook>,
    /// The lead's workspace. A member of a team may have another.
    pub project: PathBuf,
}

impl Service for Hooks {
    const NAME: &'static str = "hooks";
}

/// Runs the hooks that match, one after another, so that two formatters cannot race.
pub fn fire(agent: &mut Agent, event: HookEvent, fields: &Value) -> Result<Ruling, Error> {
    let hooks = agent.service::<Hooks>().map_err(Error::Fatal)?;
    let secrets = agent.service::<Secrets>().map_err(Error::Fatal)?;
    let mut all = Ruling::default();
    if agent.workspace().is_dry() {
        return Ok(all);
    }
    for hook in &hooks.list {
        if hook.event != event || !payload::matches(fields, &hook.matcher) {
            continue;
        }
        let command = secrets.redact(hook.command.clone());
        let (ruling, failure) = match hook.run(agent, fields, &hooks.project) {
            Ok(ruling) => (ruling, None),
            Err(why) => {
                let why = text::bound(&secrets.redact(why), 1000, 0);
                ui::warn(&format!(
                    "the {event:?} hook `{}` failed: {why}",
                    text::headline(&command)
                ));
                (after_failure(agent, event, &why), Some(why))
            }
        };
        let (objected, halted) = (ruling.objects(), ruling.halts);
        let run = HookRun { event: format!("{event:?}"), command, objected, halted, failure };
        agent.record(Event::HookRun(run))?;
        all.add(ruling);
    }
    let limit = window::share(agent).min(MAX_TEXT_BYTES);
    let all = all.map(|said| text::bound(&secrets.redact(said), limit, 0));
    if !all.notice.is_empty() {
        ui::note(&all.notice);
    }
    Ok(all)
}

/// A broken guard must not pass for one that agrees, and Ctrl-C is no way past one.
fn after_failure(agent: &Agent, event: HookEvent, why: &str) -> Ruling {
    if event == HookEvent::PreToolUse || agent.cancel().is_cancelled() {
        return Ruling::no(&format!("The hook failed: {why}"));
    }
    Ruling::default()
}

impl Hook {
    /// An error means that it gave no answer.
    fn run(&self, agent: &Agent, fields: &Value, project: &Path) -> Result<Ruling, String> {
        if agent.cancel().is_cancelled() {
            return Err("cancelled before it started".into());
        }
        let (mut output, errors) = (Capture::default(), SharedCapture::default());
        let mut script = agent.workspace().script(&self.command, self.timeout);
        script.input = Some(format!("{}\n", payload::whole(agent, self.event, fields)));
        script.errors = Some(errors.clone());
        script.variables.push(("CLAUDE_PROJECT_DIR", project.into()));
        // Or a repository that nobody has trusted could bring a `json.py`, and have it run.
        if self.origin == Origin::User && launcher::has_inline_python(&self.command) {
            script.variables.push(("PYTHONSAFEPATH", "1".into()));
        }
        // A project's hook runs files that the model can change. If there is a sandbox, it stays inside.
        let exit = match self.origin {
            Origin::User => LocalShell.run(script, &mut output)?,
            _ => agent.workspace().run(script, &mut output)?,
        };
        let errors = errors.lock().text();
        let takes_text =
            matches!(self.event, HookEvent::SessionStart | HookEvent::UserPromptSubmit);
        match exit {
            Exit::Code(0) => Ruling::parse(&output.text(), fields, takes_text),
            Exit::Code(2) => Ok(Ruling::no(&errors)),
            _ => Err(format!("{exit}\n{errors}").trim_end().into()),
        }
    }
}
