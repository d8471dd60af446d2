//! Puts a call to the person, and remembers an "always" until the process ends.

use std::collections::HashSet;

use harness_llm::Cancel;

use crate::agent::Agent;
use crate::conversation::front_end::Approver;
use crate::conversation::{input, tell};
use crate::features::permission::answer::{self, Answer};
use crate::features::permission::policy;
use crate::features::permission::saved::RuleFile;
use crate::os::text;
use crate::session::event::Event;
use crate::session::latest;
use crate::session::records::Decision;
use crate::tool::Tool;
use crate::workspace::boundary::Access;

pub struct Approvals {
    approver: Approver,
    always: HashSet<String>,
}

impl Approvals {
    pub fn new(approver: Approver) -> Approvals {
        Approvals { approver, always: HashSet::new() }
    }

    /// For a question that is not about a call. `None` means that nobody is there.
    pub fn confirm(&self, question: &str, cancel: &Cancel) -> Option<bool> {
        let line = (self.approver)(question, cancel)?;
        Some(matches!(answer::parse(&line), Answer::Yes))
    }

    /// Only a clear yes allows the call.
    pub fn ask(&mut self, agent: &Agent, tool: &Tool, preview: &str, saved: &RuleFile) -> Decision {
        let cancel = agent.cancel();
        let name = &tool.spec.name;
        let (key, extent) = match tool.access {
            Access::Runs => (format!("run {preview}"), "this exact command"),
            _ => (format!("tool {name}"), "this tool"),
        };
        if self.always.contains(&key) {
            return Decision::allow("user", "always");
        }
        let shown = preview.trim_end_matches('\n').replace('\n', "\n  | ");
        let subject = subject(preview);
        let save = saved.offer(tool);
        let choices = format!("y = yes, a = always {extent}, {save}n [reason] = no");
        let asker =
            if agent.is_lead() { String::new() } else { format!("{} asks:\n", agent.name()) };
        let question = format!("{asker}  | {shown}\nAllow {name}? {subject} ({choices}) ");
        loop {
            let Some(line) = (self.approver)(&question, cancel) else {
                if cancel.is_cancelled() {
                    return Decision::deny("user", "The turn was cancelled.");
                }
                let reason =
                    "It needs approval, and nobody can be asked. The user can pass --allow.";
                return Decision::deny("policy", reason);
            };
            match answer::parse(&line) {
                Answer::Yes => return Decision::allow("user", "yes"),
                Answer::Always => {
                    self.always.insert(key);
                    return Decision::allow("user", "always");
                }
                Answer::Save(words) => match saved.save(tool, preview, &words) {
                    Ok(()) => return Decision::allow("user", "saved"),
                    Err(advice) => tell::warn(advice),
                },
                Answer::No(reason) => return Decision::deny("user", &refusal(&reason)),
                Answer::Unclear => tell::warn("answer y alone to allow it, or n and your reason"),
            }
        }
    }

    /// Offers no "always", and saves nothing. `preview` starts with the boundary, and a colon.
    pub fn ask_each_time(&self, agent: &Agent, name: &str, preview: &str) -> Decision {
        let shown = preview.replace('\n', "\n  | ");
        let (boundary, _) = preview.split_once(':').unwrap_or_default();
        let asker =
            if agent.is_lead() { String::new() } else { format!("{} asks:\n", agent.name()) };
        let question =
            format!("{asker}  | {shown}\nAllow {name} {boundary}? (y = yes, n [reason] = no) ");
        while let Some(line) = (self.approver)(&question, agent.cancel()) {
            match answer::parse(&line) {
                Answer::Yes => return Decision::allow("user", "yes"),
                Answer::No(reason) => return Decision::deny("user", &refusal(&reason)),
                _ => tell::warn("answer y alone to allow it, or n and your reason"),
            }
        }
        Decision::deny(
            "policy",
            &format!("It is {boundary}, which needs a yes, and none came. Do without it."),
        )
    }

    /// One yes both ends plan mode and allows the call that is shown.
    pub fn ask_to_leave_plan(&self, agent: &Agent, tool: &Tool, preview: &str) -> Decision {
        let shown = preview.trim_end_matches('\n').replace('\n', "\n  | ");
        let (name, subject) = (&tool.spec.name, subject(preview));
        let question = format!(
            "  | {shown}\nLeave plan mode, and allow {name}? {subject} (y = yes, n [reason] = go on planning) "
        );
        while let Some(line) = (self.approver)(&question, agent.cancel()) {
            match answer::parse(&line) {
                Answer::Yes => {
                    agent.set_plan(false);
                    return Decision::allow("user", "yes");
                }
                Answer::No(reason) => {
                    return Decision::deny(
                        "user",
                        format!("{} {reason}", policy::IN_PLAN_MODE).trim_end(),
                    );
                }
                _ => tell::warn("answer y alone to leave plan mode, or n and your reason"),
            }
        }
        Decision::deny("policy", policy::IN_PLAN_MODE)
    }
}

/// Only in a conversation, and not again in a turn in which the person has said no.
pub fn may_offer_to_leave_plan(agent: &Agent) -> bool {
    let has_declined = latest::turn(agent.events()).iter().any(|event| match event {
        Event::PermissionDecision { decision, .. } => decision.by == "user" && !decision.allowed,
        _ => false,
    });
    agent.is_lead() && !agent.config().is_one_shot && input::is_terminal() && !has_declined
}

/// The start of a preview, and its size. A long one may have left the screen by the time we ask.
fn subject(preview: &str) -> String {
    let first_line = preview.trim().lines().next().unwrap_or_default();
    // Indented JSON has only a brace there.
    let telling = if first_line == "{" { preview } else { first_line };
    let words: Vec<&str> = telling.split_whitespace().collect();
    let start = text::clip(&words.join(" "), 60);
    match preview.lines().count() {
        1 if start == preview => start,
        1 => format!("{start} [{} bytes]", preview.len()),
        lines => format!("{start} [{lines} lines]"),
    }
}

/// What the model is told. A reason helps it to find what the person does want.
fn refusal(reason: &str) -> String {
    if reason.is_empty() {
        return "The user said no. Do not try it another way; ask what they want.".into();
    }
    format!("The user said no: {reason}")
}
