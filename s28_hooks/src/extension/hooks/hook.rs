//! A hook is a command that is run at an event, with a JSON object on its standard input.

use std::path::{Path, PathBuf};
use std::time::Duration;

use regex_lite::Regex;
use serde::Deserialize;
use serde_json::Value;

use crate::agent::Agent;
use crate::extension::hooks::payload;
use crate::extension::hooks::ruling::Ruling;
use crate::permission::secrets::Secrets;
use crate::plumbing::capture::{Capture, SharedCapture};
use crate::plumbing::error::Error;
use crate::plumbing::{text, ui};
use crate::session::event::Event;
use crate::session::records::HookRun;
use crate::settings::Origin;
use crate::workspace::local::LocalShell;
use crate::workspace::seams::Shell;

#[derive(Clone)]
pub struct Hook {
    pub event: HookEvent,
    /// Narrows the event to some tools, or to some ways that a session starts.
    pub matcher: Regex,
    pub command: String,
    pub timeout: Duration,
    pub origin: Origin,
    /// The file and line that set it.
    pub place: String,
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
    /// The user's, and then the project's.
    pub list: Vec<Hook>,
    /// The lead's workspace. A member of a team has another.
    pub project: PathBuf,
}

/// What all the hooks of one event had to say.
#[derive(Default)]
pub struct Said {
    /// A reason from each that said no.
    pub objections: Vec<String>,
    /// What they want the model to know.
    pub context: Vec<String>,
}

impl Hooks {
    /// Runs the hooks that match, one after another, so that two formatters cannot race.
    pub fn fire(&self, agent: &mut Agent, event: HookEvent, fields: &Value) -> Result<Said, Error> {
        let mut said = Said::default();
        if agent.workspace().is_dry() {
            return Ok(said);
        }
        let secrets = agent.service::<Secrets>().map_err(Error::Fatal)?;
        for hook in self.list.iter().filter(|hook| hook.matches(event, fields)) {
            let command = secrets.redact(hook.command.clone());
            let (ruling, failure) = match hook.run(agent, fields, &self.project) {
                Ok(ruling) => (ruling, None),
                Err(why) => {
                    let why = text::bound(&secrets.redact(why), 1000, 0);
                    ui::warn(&format!(
                        "the {} hook `{}` failed: {why}",
                        event.name(),
                        text::headline(&command)
                    ));
                    (Ruling::after_failure(event, &why, agent.cancel()), Some(why))
                }
            };
            if let Some(notice) = ruling.notice {
                ui::note(&text::bound(&secrets.redact(notice), 1000, 0));
            }
            let run = HookRun {
                event: event.name(),
                command,
                objected: ruling.objection.is_some(),
                halted: ruling.halts,
                failure,
            };
            agent.record(Event::HookRun(run))?;
            said.objections.extend(ruling.objection.map(|text| secrets.redact(text)));
            said.context.extend(ruling.context.map(|text| secrets.redact(text)));
        }
        Ok(said)
    }

    pub fn describe(&self) -> String {
        let mut lines = Vec::new();
        for hook in &self.list {
            lines.push(format!(
                "{} {}\n  {}\n  from {}",
                hook.event.name(),
                hook.matcher,
                hook.command,
                hook.place
            ));
        }
        lines.join("\n")
    }
}

impl Hook {
    fn matches(&self, event: HookEvent, fields: &Value) -> bool {
        let subjects = payload::subjects(fields);
        let fits =
            subjects.is_empty() || subjects.iter().any(|subject| self.matcher.is_match(subject));
        self.event == event && fits
    }

    fn run(&self, agent: &Agent, fields: &Value, project: &Path) -> Result<Ruling, String> {
        let workspace = agent.workspace();
        let (mut output, errors) = (Capture::default(), SharedCapture::default());
        let mut script = workspace.script(&self.command, self.timeout);
        script.input = Some(format!("{}\n", payload::whole(agent, self.event, fields)));
        script.errors = Some(errors.clone());
        script.variables.push(("CLAUDE_PROJECT_DIR", project.into()));
        // A project's hook runs the project's files, which the model can change. So if
        // there is a sandbox, that hook stays inside it.
        let exit = match self.origin {
            Origin::User => LocalShell.run(script, &mut output)?,
            _ => workspace.run(script, &mut output)?,
        };
        let errors = errors.lock().text();
        Ruling::read(self.event, fields, exit, output.text().trim(), errors.trim())
    }
}

impl HookEvent {
    pub fn name(self) -> String {
        format!("{self:?}")
    }
}
