//! The data inside events. These structs are the log's format, so a field's name must never change.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use harness_llm::{Message, Model, Request, ToolSpec};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Header {
    #[serde(flatten)]
    pub model: Model,
    pub system: String,
    pub tools: Vec<ToolSpec>,
}

impl Header {
    pub fn request<'a>(&'a self, messages: &'a [Message]) -> Request<'a> {
        Request::new(&self.model, &self.system, &self.tools, messages)
    }
}

/// Who wrote a message that the model takes as the user's.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Source {
    User,
    Harness,
    Skill,
    Parent,
    #[serde(rename = "skills")]
    SkillReminder,
    Tasks,
    Job,
    Stuck,
    Team,
    Goal,
    Rewind,
    Hook,
    Attachment,
    /// A part of some later program.
    #[serde(untagged)]
    Other(String),
}

impl fmt::Display for Source {
    /// Its name in the log.
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(json!(self).as_str().unwrap_or_default())
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Decision {
    pub by: String,
    pub allowed: bool,
    pub reason: String,
}

impl Decision {
    pub fn allow(by: &str, reason: &str) -> Decision {
        Decision { by: by.into(), allowed: true, reason: reason.into() }
    }

    pub fn deny(by: &str, reason: &str) -> Decision {
        Decision { by: by.into(), allowed: false, reason: reason.into() }
    }
}

/// A file as the model last knew it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Seen {
    pub path: String,
    pub hash: u64,
    /// The first line that the model was not shown whole.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub unread: Option<usize>,
}

/// Stands in for the events from the first to the one whose `seq` is `through`.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Summary {
    pub text: String,
    pub through: usize,
    /// What was asked in the turn under way, word for word.
    pub kept: Vec<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Task {
    pub id: String,
    pub title: String,
    pub status: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub depends_on: Option<Vec<String>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub note: Option<String>,
}

impl Task {
    pub fn is_completed(&self) -> bool {
        self.status == "completed"
    }

    pub fn needs(&self) -> &[String] {
        self.depends_on.as_deref().unwrap_or_default()
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Terms {
    pub text: String,
    pub checks: Vec<String>,
    pub max_rounds: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum GoalStatus {
    Active,
    Paused,
    Blocked,
    Complete,
}

impl fmt::Display for GoalStatus {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(json!(self).as_str().unwrap_or_default())
    }
}

/// The evidence from one run of a goal's check.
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
    /// Why `changed_files` is not known.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub listing_error: Option<String>,
}

impl Check {
    pub fn passed(&self) -> bool {
        self.exit_code == Some(0)
    }
}

/// The log that a fork was copied from.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Parent {
    pub log: String,
    /// The last event that was inherited.
    pub seq: usize,
}

/// A plugin that is only data. Its tools are shell commands, so it can do nothing that `bash` cannot.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Manifest {
    pub name: String,
    pub tools: Vec<CommandTool>,
    pub prompt: Option<String>,
    pub requires: Option<Vec<String>>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct CommandTool {
    pub name: String,
    pub description: String,
    pub parameters: Value,
    pub command: String,
}

/// What two snapshots cannot say of the changes between them. Any other change is the agent's.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Blame {
    /// Files that changed while nothing of the agent's was running.
    pub theirs: BTreeSet<String>,
    /// Files that may be the person's work, or the only copy of something.
    pub doubtful: BTreeSet<String>,
    /// What the turn changed, or may have, and no snapshot holds. Each has the reason.
    pub unsaved: BTreeMap<String, String>,
    /// Those of `unsaved` that are gone, or have lost a file.
    pub lost: BTreeSet<String>,
}

/// How one hook answered. What the model was told of that is in a message or a result.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct HookRun {
    pub event: String,
    pub command: String,
    pub objected: bool,
    /// Whether it ended the turn.
    pub halted: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub failure: Option<String>,
}
