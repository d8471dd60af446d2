//! Saves the workspace's files before a turn's first change and again at its end, so that it can be
//! undone. Each save is a *snapshot*, which is one git commit. The pair is a *checkpoint*.

pub mod blame;
pub mod history;
pub mod plan;
pub mod review;
pub mod rewind;
pub mod store;
pub mod timeline;

use std::collections::BTreeSet;
use std::mem;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::time::SystemTime;

use harness_llm::Cancel;

use crate::agent::Agent;
use crate::agent::bus::{Activity, Call, Next, TurnResult};
use crate::conversation::tell;
use crate::features::checkpoints::store::SnapshotStore;
use crate::features::checkpoints::store::snapshot::{Reasons, name_of};
use crate::features::checkpoints::timeline::{Author, Timeline};
use crate::features::subagent;
use crate::flags::Flag;
use crate::os::error::Error;
use crate::os::sync::lock;
use crate::plugin::feature::{Confirm, Feature, Start};
use crate::plugin::scope::Scope;
use crate::plugin::service::Service;
use crate::plugin::{Plugin, command, order};
use crate::session::event::Event;
use crate::session::records::Blame;
use crate::settings::json_file::Kind;
use crate::settings::keys::Key;
use crate::tool::output::ToolResult;
use crate::workspace::boundary::Access;

pub const FEATURE: Feature = Feature::new().with_plugins(plugins).with_flags(FLAGS).with_keys(KEYS);

const FLAGS: &[Flag] = &[Flag::new("--no-checkpoints", "save no files for /rewind")];

const KEYS: &[Key] =
    &[Key::new("no-checkpoints", Kind::Switch).restricting_if(|value| value == false)];

fn plugins(start: &Start) -> Result<Vec<Plugin>, Error> {
    // In the user's folder, which no tool and no sandboxed command can reach.
    let (folder, confirm) = (start.user_folder.join("checkpoints"), Arc::clone(&start.confirm));
    let plugin =
        Plugin::new("checkpoints", move |scope| install(scope, &folder, Arc::clone(&confirm)));
    let plugin = plugin.needing("secrets").providing("checkpoints");
    Ok(vec![plugin.loaded_if(!start.flags.is_on("--no-checkpoints"))])
}

pub struct Checkpoints {
    /// The git repository of our own that holds the snapshots.
    store: SnapshotStore,
    /// The lead's workspace. A member of a team has another.
    root: PathBuf,
    confirm: Confirm,
    state: Mutex<TurnState>,
    timeline: Mutex<Timeline>,
}

impl Service for Checkpoints {
    const NAME: &'static str = "checkpoints";
}

/// How far the turn under way has come.
enum TurnState {
    OnlyLooked,
    Saved(SavedTurn),
    NotSaved,
}

pub struct SavedTurn {
    left_out: Reasons,
    /// The files that `write` and `edit` were called on.
    named: BTreeSet<PathBuf>,
    /// Those of them that were left out, and that a command had changed before they were saved.
    saved_late: BTreeSet<PathBuf>,
    /// A child cannot write to the lead's log, so its `checkpoint/file` events wait here.
    unlogged: Vec<Event>,
}

pub fn install(scope: &mut Scope, folder: &Path, confirm: Confirm) -> Result<(), String> {
    let store = SnapshotStore::new(folder, scope.workspace().root());
    let checkpoints = Arc::new(Checkpoints {
        store,
        root: scope.workspace().root().into(),
        confirm,
        state: Mutex::new(TurnState::OnlyLooked),
        timeline: Mutex::new(Timeline::new()),
    });
    scope.provide(Arc::clone(&checkpoints))?;

    let shared = Arc::clone(&checkpoints);
    scope.observe(order::TIMELINE, move |agent, activity| {
        if let Activity::Logged(event) = activity
            && agent.workspace().root() == shared.root
        {
            lock(&shared.timeline).note(event);
        }
    })?;
    let shared = Arc::clone(&checkpoints);
    scope.around_call(order::SAVE_BEFORE, move |agent, call, next| {
        shared.before_change(agent, call, next)
    })?;
    let shared = Arc::clone(&checkpoints);
    scope.around_turn(order::SAVE_AFTER, move |agent, next| shared.after_turn(agent, next))?;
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

impl Checkpoints {
    /// It runs after permission was given, so a call that is denied costs nothing.
    fn before_change(&self, agent: &mut Agent, call: &Call, next: Next<ToolResult>) -> ToolResult {
        let workspace = agent.workspace();
        // A child's changes count as part of the lead's turn, so we save before a child starts.
        let is_child = call.tool.spec.name == subagent::TOOL_NAME;
        let may_change = call.tool.access != Access::Looks
            || (is_child && !subagent::is_explorer(&call.tool, &call.arguments));
        if !may_change || workspace.is_dry() || workspace.root() != self.root {
            return next(agent);
        }
        let file = file_of(agent, call);
        if agent.is_lead() && matches!(*lock(&self.state), TurnState::OnlyLooked) {
            self.start_turn(agent);
        }
        if let Some(file) = &file
            && let Err(why) = self.save_named(agent, file)
        {
            tell::warn(&format!("{} cannot be rewound: {why}", file.display()));
        }
        if agent.cancel().is_cancelled() {
            return Err("Cancelled: this call never started.".into());
        }
        let started = SystemTime::now();
        let result = next(agent);
        if call.tool.access != Access::Looks {
            lock(&self.timeline).add_call(started, file);
        }
        result
    }

    fn start_turn(&self, agent: &mut Agent) {
        lock(&self.timeline).restart();
        let label = history::latest_request(agent.events());
        *lock(&self.state) = match self.start(agent, &label, &BTreeSet::new()) {
            Ok((_, left_out)) => TurnState::Saved(SavedTurn {
                left_out,
                named: BTreeSet::new(),
                saved_late: BTreeSet::new(),
                unlogged: Vec::new(),
            }),
            Err(why) => {
                if !agent.cancel().is_cancelled() {
                    let remedy = "--no-checkpoints stops the attempts";
                    tell::warn(&format!("this turn cannot be rewound: {why}; {remedy}"));
                }
                TurnState::NotSaved
            }
        };
    }

    /// A file tool says which file it will change, so even one that git ignores can be saved first.
    fn save_named(&self, agent: &mut Agent, file: &Path) -> Result<(), String> {
        let TurnState::Saved(turn) = &mut *lock(&self.state) else { return Ok(()) };
        let is_left_out = file.ancestors().any(|path| turn.left_out.contains_key(&name_of(path)));
        if !turn.named.insert(file.into()) || !is_left_out {
            return Ok(());
        }
        if lock(&self.timeline).author(&self.root, file) == Author::Agent {
            turn.saved_late.extend(self.root.join(file).exists().then(|| file.into()));
        }
        let (snapshot, left_out) = self.save(agent, &turn.named, agent.cancel())?;
        if let Some(why) = left_out.get(&name_of(file)) {
            return Err(format!("it is {why}"));
        }
        turn.unlogged.push(Event::CheckpointFile { path: file.display().to_string(), snapshot });
        if agent.is_lead() {
            record(agent, mem::take(&mut turn.unlogged))?;
        }
        Ok(())
    }

    /// The second snapshot tells the turn's changes from those that the person makes afterwards.
    fn after_turn(&self, agent: &mut Agent, next: Next<TurnResult>) -> TurnResult {
        let outcome = next(agent);
        if agent.is_lead() {
            let state = mem::replace(&mut *lock(&self.state), TurnState::OnlyLooked);
            if let TurnState::Saved(turn) = state
                && let Err(why) = self.end_turn(agent, turn)
            {
                tell::warn(&format!("the checkpoint was not finished: {why}"));
            }
        }
        outcome
    }

    fn end_turn(&self, agent: &mut Agent, mut turn: SavedTurn) -> Result<(), String> {
        record(agent, mem::take(&mut turn.unlogged))?;
        // A cancelled turn has changed files too, so Ctrl-C does not stop this.
        let (snapshot, _) = self.save(agent, &turn.named, &Cancel::default())?;
        let checkpoint = history::closed_by(agent.events(), &snapshot)?;
        let blame = blame::assign(self, agent, &checkpoint, &turn)?;
        self.end(agent, snapshot, blame)
    }

    /// Takes a snapshot, and logs its hash.
    fn start(
        &self,
        agent: &mut Agent,
        label: &str,
        named: &BTreeSet<PathBuf>,
    ) -> Result<(String, Reasons), String> {
        let (snapshot, reasons) = self.save(agent, named, agent.cancel())?;
        let left_out = review::announce(agent, reasons.clone());
        let event =
            Event::CheckpointStart { snapshot: snapshot.clone(), label: label.into(), left_out };
        record(agent, vec![event])?;
        Ok((snapshot, reasons))
    }

    fn end(&self, agent: &mut Agent, snapshot: String, blame: Blame) -> Result<(), String> {
        record(agent, vec![Event::CheckpointEnd { snapshot, blame: Box::new(blame) }])?;
        self.store.tidy()
    }

    /// What tools may not touch is not copied either: a secret, or a log that a rewind would cut short.
    fn save(
        &self,
        agent: &Agent,
        named: &BTreeSet<PathBuf>,
        cancel: &Cancel,
    ) -> Result<(String, Reasons), String> {
        let veto = |path: &Path| agent.workspace().why_closed(path);
        self.store.save(named, &veto, cancel)
    }
}

/// The one file that a call changes, if it says so. The path is relative to the workspace.
fn file_of(agent: &Agent, call: &Call) -> Option<PathBuf> {
    let path =
        call.arguments.optional_text("path").filter(|_| call.tool.access == Access::Changes)?;
    let real = agent.workspace().locate(path, Access::Changes).ok()?;
    Some(agent.workspace().relative(&real).into())
}

fn record(agent: &mut Agent, events: Vec<Event>) -> Result<(), String> {
    for event in events {
        agent.record(event)?;
    }
    Ok(())
}

type Method = fn(&Checkpoints, &mut Agent, &str) -> Result<(), String>;

/// A command that fails is a warning, and the conversation goes on.
fn handler(
    checkpoints: &Arc<Checkpoints>,
    run: Method,
) -> impl Fn(&mut Agent, &str) -> Result<(), Error> + 'static {
    let checkpoints = Arc::clone(checkpoints);
    move |agent, rest| {
        if let Err(why) = run(&checkpoints, agent, rest.trim()) {
            tell::warn(&why);
        }
        agent.session().sync()
    }
}
