//! A hook is a command that is run at an event. It reads JSON, and says no with exit status 2.

use std::path::{Path, PathBuf};
use std::time::Duration;

use serde_json::Value;

use crate::agent::{Agent, window};
use crate::conversation::tell;
use crate::features::hooks::answer::HookVerdict;
use crate::features::hooks::matcher::Matcher;
use crate::features::hooks::payload;
use crate::os::capture::{Capture, SharedCapture};
use crate::os::error::Error;
use crate::os::process::Exit;
use crate::os::text;
use crate::plugin::service::Service;
use crate::secrets::Secrets;
use crate::session::event::Event;
use crate::session::records::HookRun;
use crate::settings::Origin;
use crate::workspace::local::LocalShell;
use crate::workspace::seams::Shell;

const MAX_TEXT_BYTES: usize = 10_000;

#[derive(Clone)]
pub struct Hook {
    pub event: HookEvent,
    /// Each narrows the event to some calls, or to some ways that a session starts.
    pub matchers: Vec<Matcher>,
    pub command: String,
    pub timeout: Duration,
    pub origin: Origin,
    /// Where it runs, if that is above the workspace.
    pub base: Option<PathBuf>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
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
pub fn fire(agent: &mut Agent, event: HookEvent, fields: &Value) -> Result<HookVerdict, Error> {
    let hooks = agent.service::<Hooks>().map_err(Error::Fatal)?;
    let secrets = agent.service::<Secrets>().map_err(Error::Fatal)?;
    let mut all = HookVerdict::default();
    if agent.workspace().is_dry() {
        return Ok(all);
    }
    let mut fields = fields.clone();
    for hook in &hooks.list {
        if hook.event != event || !hook.matchers.iter().all(|matcher| matcher.matches(&fields)) {
            continue;
        }
        let command = secrets.redact(hook.command.clone());
        let answer = hook.run(agent, &fields, &hooks.project);
        let verdict = answer.unwrap_or_else(|why| after_failure(agent, event, why));
        let failure =
            verdict.failure.clone().map(|why| text::truncate(&secrets.redact(why), 1000, 0));
        if let Some(why) = &failure {
            tell::warn(&format!("the {event:?} hook `{}` failed: {why}", text::headline(&command)));
        }
        // The next hook gets what this one left, so that it cannot bring back what was taken out.
        if let Some(text) = &verdict.replacement {
            fields["tool_response"] = payload::of_output(&fields, text);
        }
        let (objected, halted) = (verdict.objects(), verdict.halts);
        let run = HookRun { event: format!("{event:?}"), command, objected, halted, failure };
        agent.record(Event::HookRun(run))?;
        all.add(verdict);
    }
    let limit = window::share(agent).min(MAX_TEXT_BYTES);
    let all = all.map(|said| text::truncate(&secrets.redact(said), limit, 0));
    if !all.notice.is_empty() {
        tell::note(&all.notice);
    }
    Ok(all)
}

/// A broken guard must not pass for one that agrees, and Ctrl-C is no way past one.
fn after_failure(agent: &Agent, event: HookEvent, why: String) -> HookVerdict {
    if event == HookEvent::PreToolUse || agent.cancel().is_cancelled() {
        return HookVerdict::failed(why);
    }
    HookVerdict { failure: Some(why), ..HookVerdict::default() }
}

impl Hook {
    /// An error means that it gave no answer.
    fn run(&self, agent: &Agent, fields: &Value, project: &Path) -> Result<HookVerdict, String> {
        if agent.cancel().is_cancelled() {
            return Err("cancelled before it started".into());
        }
        let (mut output, errors) = (Capture::default(), SharedCapture::default());
        let sent = payload::whole(agent, self.event, fields);
        let mut script = agent.workspace().script(&self.command, self.timeout);
        script.input = Some(format!("{sent}\n"));
        script.errors = Some(errors.clone());
        script
            .variables
            .push(("CLAUDE_PROJECT_DIR", self.base.as_deref().unwrap_or(project).into()));
        // Not by `script.folder`, which a sandbox makes writable.
        if self.base.is_some() {
            script.text = format!("cd \"$CLAUDE_PROJECT_DIR\" || exit; {}", self.command);
        }
        // A project's hook runs files that the model can change. If there is a sandbox, it stays inside.
        let exit = match self.origin {
            Origin::User => LocalShell.run(script, &mut output)?,
            _ => agent.workspace().run(script, &mut output)?,
        };
        let errors = errors.lock().text();
        let verdict = HookVerdict::parse(&output.text(), output.dropped() == 0, self.event, &sent);
        match exit {
            Exit::Code(0) => Ok(verdict),
            // Whatever the status, a no that it printed stands.
            _ if verdict.objects() && verdict.failure.is_none() => Ok(verdict),
            Exit::Code(2) => {
                Ok(HookVerdict { replacement: verdict.replacement, ..HookVerdict::no(&errors) })
            }
            _ => Err(format!("{exit}\n{errors}").trim_end().into()),
        }
    }
}
