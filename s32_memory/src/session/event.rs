//! The things that can happen in a session. The log holds one to a line:
//!
//! ```text
//! {"seq":2,"time":1798318194752,"type":"user/message","data":{"source":"user","text":"Hi"}}
//! ```

use std::collections::BTreeSet;
use std::sync::Arc;

use harness_llm::{Assistant, ToolCall, Usage};
use serde::{Deserialize, Serialize};

use crate::session::records::{
    Blame, Check, Decision, GoalStatus, Header, HookRun, Manifest, Parent, Seen, Source, Summary,
    Task, Terms,
};

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(tag = "type", content = "data")]
pub enum Event {
    #[serde(rename = "session/start")]
    SessionStart { version: u64 },
    /// All before this was inherited, by a resume or from `parent`. All after it is this process's.
    #[serde(rename = "session/end-seed")]
    EndSeed { parent: Option<Parent> },
    /// Everything in a request but its messages. Written only when it changes.
    #[serde(rename = "request/header")]
    RequestHeader(Arc<Header>),
    #[serde(rename = "request/start")]
    RequestStart { bytes: usize },
    #[serde(rename = "request/usage")]
    RequestUsage(Usage),
    #[serde(rename = "request/refused")]
    RequestRefused {},
    #[serde(rename = "user/message")]
    UserMessage { source: Source, text: String },
    #[serde(rename = "assistant/message")]
    AssistantMessage(Assistant),
    #[serde(rename = "tool/call")]
    ToolCall(ToolCall),
    #[serde(rename = "permission/decision")]
    PermissionDecision {
        call_id: String,
        #[serde(flatten)]
        decision: Decision,
    },
    #[serde(rename = "tool/result")]
    ToolResult {
        call_id: String,
        text: String,
        is_error: bool,
        #[serde(default, skip_serializing_if = "String::is_empty")]
        diff: String,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        duration_ms: Option<u64>,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        seen: Option<Seen>,
    },
    /// At the prices of that moment. A later run may have another model.
    #[serde(rename = "request/cost")]
    RequestCost { dollars: f64 },
    #[serde(rename = "turn/start")]
    TurnStart {},
    #[serde(rename = "turn/end")]
    TurnEnd { reason: String },
    #[serde(rename = "step/start")]
    StepStart {},
    #[serde(rename = "step/end")]
    StepEnd {},
    /// `log` is the name of the child's own log, in the folder named after this one.
    #[serde(rename = "subagent/start")]
    SubagentStart { name: String, task: String, log: String },
    #[serde(rename = "subagent/end")]
    SubagentEnd {
        name: String,
        reason: String,
        usage: Option<Usage>,
        #[serde(skip_serializing_if = "Option::is_none")]
        dollars: Option<f64>,
    },
    /// The next request is the summariser's, and is made of these two.
    #[serde(rename = "compaction/start")]
    CompactionStart { header: Box<Header>, prompt: String },
    #[serde(rename = "compaction/summary")]
    CompactionSummary(Summary),
    #[serde(rename = "compaction/end")]
    CompactionEnd { error: Option<String> },
    #[serde(rename = "task/write")]
    TaskWrite { tasks: Vec<Task> },
    #[serde(rename = "job/start")]
    JobStart { id: u64, command: String },
    #[serde(rename = "job/end")]
    JobEnd { id: u64, outcome: String },
    #[serde(rename = "goal/set")]
    GoalSet(Terms),
    #[serde(rename = "goal/round")]
    GoalRound {},
    /// A check is about to run.
    #[serde(rename = "goal/verify")]
    GoalVerify { command: String },
    #[serde(rename = "goal/check")]
    GoalCheck(Box<Check>),
    #[serde(rename = "goal/status")]
    GoalStatus { status: GoalStatus, reason: String },
    /// `error` says why `paths` may not be all of them.
    #[serde(rename = "files/changed")]
    FilesChanged { paths: BTreeSet<String>, error: Option<String> },
    #[serde(rename = "plugin/load")]
    PluginLoad { name: String },
    #[serde(rename = "plugin/unload")]
    PluginUnload { name: String },
    #[serde(rename = "plugin/mount")]
    PluginMount(Box<Manifest>),
    /// The change that was just asked for did not happen.
    #[serde(rename = "plugin/error")]
    PluginError { name: String, error: String },
    /// The files, before a turn's first change or a rewind. `snapshot` is a hash in the harness's own store.
    #[serde(rename = "checkpoint/start")]
    CheckpointStart { snapshot: String, label: String, left_out: Vec<String> },
    /// `path` was left out of the turn's first snapshot. This one has it, from before a tool changed it.
    #[serde(rename = "checkpoint/file")]
    CheckpointFile { path: String, snapshot: String },
    #[serde(rename = "checkpoint/end")]
    CheckpointEnd {
        snapshot: String,
        #[serde(flatten)]
        blame: Box<Blame>,
    },
    #[serde(rename = "hook/run")]
    HookRun(HookRun),
    /// Each long result but the latest `keep` results gives way to a reference.
    #[serde(rename = "context/clear")]
    ContextClear { keep: usize },
    /// The model no longer sees the events whose `seq` is `first` to `last`.
    #[serde(rename = "context/back")]
    ContextBack { first: usize, last: usize },
    /// A type that some later program wrote.
    #[serde(other)]
    Unknown,
}

impl Event {
    pub fn message(source: Source, text: &str) -> Event {
        Event::UserMessage { source, text: text.into() }
    }
}
