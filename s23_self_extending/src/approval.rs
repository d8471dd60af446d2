//! Puts a call to the person, and remembers an "always" until the process ends.

use std::collections::HashSet;

use harness_llm::Cancel;
use serde::{Deserialize, Serialize};

use crate::agent::Agent;
use crate::tool::{Access, Tool};

/// Shows a question and returns the answer, or `None` if nobody is there.
pub type Approver = Box<dyn FnMut(&str, &Cancel) -> Option<String> + Send>;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Decision {
    pub by: String,
    pub allowed: bool,
    pub reason: String,
}

impl Decision {
    pub fn by(who: &str, allowed: bool, reason: &str) -> Decision {
        Decision { by: who.into(), allowed, reason: reason.into() }
    }
}

pub struct Approvals {
    approver: Approver,
    always: HashSet<String>,
}

impl Approvals {
    pub fn new(approver: Approver) -> Approvals {
        Approvals { approver, always: HashSet::new() }
    }

    /// Anything but a clear yes is a no.
    pub fn ask(&mut self, agent: &Agent, tool: &Tool, preview: &str) -> Decision {
        let name = &tool.spec.name;
        let (key, extent) = match tool.access {
            Access::Runs => (format!("run {preview}"), "this exact command"),
            _ => (format!("tool {name}"), "this tool"),
        };
        if self.always.contains(&key) {
            return Decision::by("user", true, "always");
        }
        let shown = preview.trim_end_matches('\n').replace('\n', "\n  | ");
        let choices = format!("y = yes, a = always {extent}, n [reason] = no");
        let asker =
            if agent.is_lead() { String::new() } else { format!("{} asks:\n", agent.name()) };
        let cancel = &agent.cancel;
        let question = format!("{asker}  | {shown}\nAllow {name}? ({choices}) ");
        let Some(answer) = (self.approver)(&question, cancel) else {
            if cancel.is_cancelled() {
                return Decision::by("user", false, "The turn was cancelled.");
            }
            let reason = "It needs approval, and nobody can be asked. The user can pass --allow.";
            return Decision::by("policy", false, reason);
        };
        let (allowed, reason) = match answer.trim().to_lowercase().as_str() {
            "y" | "yes" => (true, "yes".into()),
            "a" | "always" => {
                self.always.insert(key);
                (true, "always".into())
            }
            _ => (false, refusal(answer.trim())),
        };
        Decision::by("user", allowed, &reason)
    }
}

fn refusal(answer: &str) -> String {
    let (first, rest) = answer.split_once([' ', ',', ':']).unwrap_or((answer, ""));
    match if matches!(first.to_lowercase().as_str(), "n" | "no") { rest.trim() } else { answer } {
        "" => "The user said no. Do not try it another way; ask what they want.".into(),
        reason => format!("The user said no: {reason}"),
    }
}
