//! Which files a session changed. No call says what a command will touch, so the disk is compared.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use serde_json::{Map, Value};

use crate::agent::Agent;
use crate::agent::bus::{Call, Next, TurnResult};
use crate::agent::turn_end::TurnEnd;
use crate::os::error::Error;
use crate::os::sync::lock;
use crate::os::text;
use crate::plugin::order;
use crate::plugin::scope::Scope;
use crate::session::event::Event;
use crate::session::{recovery, store};
use crate::tool::output::ToolResult;
use crate::workspace::boundary::Access;
use crate::workspace::stamps::Stamps;

pub struct Changes {
    /// The lead's workspace.
    root: PathBuf,
    /// The files as they were before the turn's first call that could change any.
    before: Mutex<Option<Stamps>>,
    /// What any agent has written. The stamps miss ignored files, and a dry run's writes.
    written: Mutex<BTreeSet<String>>,
}

pub fn watch(scope: &mut Scope) -> Result<Arc<Changes>, String> {
    let root = scope.workspace().root().into();
    let changes = Arc::new(Changes { root, before: Mutex::default(), written: Mutex::default() });
    let shared = Arc::clone(&changes);
    scope.around_call(order::BEFORE_CHANGE, move |agent, call, next| {
        shared.around_call(agent, call, next)
    })?;
    let shared = Arc::clone(&changes);
    scope.around_turn(order::AFTER_CHANGES, move |agent, next| shared.around_turn(agent, next))?;
    Ok(changes)
}

impl Changes {
    fn around_call(&self, agent: &mut Agent, call: &Call, next: Next<ToolResult>) -> ToolResult {
        if call.tool.access != Access::Looks && !agent.workspace().is_dry() {
            lock(&self.before).get_or_insert_with(|| Stamps::take(&self.root));
        }
        let output = next(agent)?;
        // A member's worktree is another folder, whose files count once they are merged.
        if writes(&call.tool.spec.name) && agent.workspace().root() == self.root {
            lock(&self.written).insert(one_name(agent, call.arguments.text("path")));
        }
        Ok(output)
    }

    fn around_turn(&self, agent: &mut Agent, next: Next<TurnResult>) -> TurnResult {
        let outcome = next(agent);
        if agent.is_lead() {
            self.record(agent)?;
        }
        outcome
    }

    /// Logs what has changed, and the log does not show yet.
    pub fn record(&self, lead: &mut Agent) -> Result<(), Error> {
        let mut paths = std::mem::take(&mut *lock(&self.written));
        let mut error = None;
        match self.compare(lead) {
            Ok(changed) => paths.extend(changed),
            Err(why) => error = Some(text::headline(&why)),
        }
        if !paths.is_empty() {
            let known = changed_files(lead);
            let log = lead.session().path().canonicalize().unwrap_or_default();
            paths.retain(|path| !known.contains(path));
            paths.retain(|path| !store::is_part_of(&log, &self.root.join(path)));
        }
        if paths.is_empty() && error.is_none() {
            return Ok(());
        }
        lead.record(Event::FilesChanged { paths, error })
    }

    fn compare(&self, lead: &Agent) -> Result<Vec<String>, String> {
        let mut before = lock(&self.before);
        let Some(stamps) = before.take() else { return Ok(Vec::new()) };
        // What changes between turns is the person's doing, unless a job is running.
        let open = recovery::still_open(lead.events());
        if open.iter().any(|start| matches!(start, Event::JobStart { .. })) {
            *before = Some(Stamps::take(&self.root));
        }
        stamps.changed()
    }
}

/// From the log alone, so a resumed session knows them too.
pub fn changed_files(lead: &Agent) -> BTreeSet<String> {
    let mut files = BTreeSet::new();
    let mut tool = "";
    let mut arguments = Map::new();
    for event in lead.events() {
        match event {
            Event::ToolCall(call) => {
                tool = &call.name;
                arguments = call.parse_arguments().unwrap_or_default();
            }
            Event::ToolResult { is_error: false, .. } => {
                if writes(tool)
                    && let Some(Value::String(path)) = arguments.get("path")
                {
                    files.insert(one_name(lead, path));
                }
            }
            Event::GoalCheck(check) => files.extend(check.changed_files.clone()),
            Event::FilesChanged { paths, error } => {
                files.extend(paths.clone());
                if let Some(why) = error {
                    files.insert(format!(
                        "(perhaps others, since the files could not be listed: {why})"
                    ));
                }
            }
            end if TurnEnd::Interrupted.is_reason_of(end) => {
                files.insert("(perhaps others, since a turn was interrupted)".into());
            }
            _ => {}
        }
    }
    files
}

fn writes(tool: &str) -> bool {
    tool == "write" || tool == "edit"
}

/// The same for `a.rs`, `./a.rs` and its absolute path.
fn one_name(agent: &Agent, path: &str) -> String {
    let workspace = agent.workspace();
    workspace.relative(&workspace.root().join(path)).display().to_string()
}
