//! Saves the workspace's files before a turn's first change and again at its end, so that it can be undone.

pub mod history;
pub mod review;
pub mod rewind;

use std::mem;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use harness_llm::Cancel;

use crate::agent::Agent;
use crate::agent::bus::{Call, Next, TurnResult};
use crate::permission::Permissions;
use crate::plugin::command::{self, CommandHandler};
use crate::plugin::scope::Scope;
use crate::plumbing::shadow::Shadow;
use crate::plumbing::shadow::picture::Reasons;
use crate::plumbing::sync::lock;
use crate::plumbing::ui;
use crate::session::event::Event;
use crate::tool::output::ToolResult;
use crate::wiring::order;
use crate::workspace::boundary::Access;

pub struct Checkpoints {
    /// The git repository of our own that holds the snapshots.
    shadow: Shadow,
    state: Mutex<TurnState>,
}

/// How far the turn under way has come.
#[derive(PartialEq)]
enum TurnState {
    OnlyLooked,
    Saved { before: String },
    NotSaved,
}

impl Checkpoints {
    /// It runs after permission was given, so a call that is denied costs nothing.
    fn before_change(&self, agent: &mut Agent, call: &Call, next: Next<ToolResult>) -> ToolResult {
        // A child's changes count as part of the lead's turn, so we save before a child starts.
        let may_change = call.tool.access != Access::Looks || call.tool.spec.name == "spawn_agent";
        let is_first = *lock(&self.state) == TurnState::OnlyLooked;
        if may_change && is_first && agent.is_lead() && !agent.workspace().is_dry() {
            let outcome = self.start(agent, &history::latest_request(agent.events()));
            *lock(&self.state) = match &outcome {
                Ok(hash) => TurnState::Saved { before: hash.clone() },
                Err(_) => TurnState::NotSaved,
            };
            if agent.cancel().is_cancelled() {
                return Err("Cancelled: this call never started.".into());
            }
            if let Err(why) = outcome {
                ui::warn(&format!(
                    "this turn cannot be rewound: {why}; --no-checkpoints stops the attempts"
                ));
            }
        }
        next(agent)
    }

    /// The second snapshot tells the turn's changes from those that the person makes afterwards.
    fn after_turn(&self, agent: &mut Agent, next: Next<TurnResult>) -> TurnResult {
        let outcome = next(agent);
        if agent.is_lead() {
            let state = mem::replace(&mut *lock(&self.state), TurnState::OnlyLooked);
            if let TurnState::Saved { before } = state {
                self.end(agent, &before);
            }
        }
        outcome
    }

    /// Takes a snapshot, and logs and returns its hash.
    fn start(&self, agent: &mut Agent, label: &str) -> Result<String, String> {
        let (snapshot, left_out) = self.save(agent, agent.cancel())?;
        let left_out = review::announce(agent, left_out);
        let event =
            Event::CheckpointStart { snapshot: snapshot.clone(), label: label.into(), left_out };
        agent.record(event).map_err(|error| error.to_string())?;
        Ok(snapshot)
    }

    /// A turn can delete the log, as `git clean -x` does. Then git itself is the way to the files.
    fn end(&self, agent: &mut Agent, before: &str) {
        if let Err(why) = self.try_end(agent) {
            ui::warn(&format!("the checkpoint was not finished: {why}"));
            let command = self.shadow.export_command(before);
            ui::note(&format!("This packs the files, as they were, into before.tar:\n  {command}"));
        }
    }

    fn try_end(&self, agent: &mut Agent) -> Result<(), String> {
        // A cancelled turn has changed files too, so Ctrl-C does not stop this.
        let (snapshot, _) = self.save(agent, &Cancel::default())?;
        agent.record(Event::CheckpointEnd { snapshot }).map_err(|error| error.to_string())?;
        self.shadow.tidy()
    }

    /// What tools may not touch is not copied either. Above all, a rewind must not cut the log short.
    fn save(&self, agent: &Agent, cancel: &Cancel) -> Result<(String, Reasons), String> {
        let veto = |path: &Path| agent.workspace().why_closed(path);
        self.shadow.save(&veto, cancel)
    }
}

pub fn install(
    scope: &mut Scope,
    store: Option<PathBuf>,
    _permissions: Arc<Permissions>,
) -> Result<(), String> {
    let store = store.ok_or("checkpoints are turned off")?;
    let shadow = Shadow::new(&store, scope.workspace().root());
    let checkpoints = Arc::new(Checkpoints { shadow, state: Mutex::new(TurnState::OnlyLooked) });
    let shared = Arc::clone(&checkpoints);
    scope.around_call(
        order::SAVE_BEFORE,
        Arc::new(move |agent, call, next| shared.before_change(agent, call, next)),
    )?;
    let shared = Arc::clone(&checkpoints);
    scope.around_turn(
        order::SAVE_AFTER,
        Arc::new(move |agent, next| shared.after_turn(agent, next)),
    )?;
    scope.add_command(
        "checkpoints",
        "list the turns that changed files",
        command::without_words(handler(&checkpoints, review::list)),
    )?;
    scope.add_command(
        "diff",
        "show what the last turn changed, or checkpoint N",
        handler(&checkpoints, review::diff),
    )?;
    scope.add_command(
        "rewind",
        "undo the last changes to files, or all from checkpoint N",
        handler(&checkpoints, rewind::run),
    )
}

type Method = fn(&Checkpoints, &mut Agent, &str) -> Result<(), String>;

/// A command that fails is a warning, and the conversation goes on.
fn handler(checkpoints: &Arc<Checkpoints>, run: Method) -> CommandHandler {
    let checkpoints = Arc::clone(checkpoints);
    Arc::new(move |agent, rest| {
        if let Err(why) = run(&checkpoints, agent, rest.trim()) {
            ui::warn(&why);
        }
        agent.session().sync()
    })
}
