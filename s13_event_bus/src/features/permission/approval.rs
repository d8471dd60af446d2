//! Puts a call to the person, and remembers an "always" until the process ends.

use std::collections::HashSet;

use harness_llm::Cancel;

use crate::conversation::keyboard::Keyboard;
use crate::features::permission::answer::{self, Answer};
use crate::os::{text, ui};
use crate::session::records::Decision;
use crate::tool::Tool;
use crate::workspace::boundary::Access;

/// Shows a question and returns the answer, or `None` if nobody is there.
pub type Approver = Box<dyn Fn(&str, &Cancel) -> Option<String> + Send>;

pub fn at(keyboard: Keyboard) -> Approver {
    Box::new(move |question, cancel| keyboard.ask(question, cancel))
}

pub struct Approvals {
    approver: Approver,
    always: HashSet<String>,
}

impl Approvals {
    pub fn new(approver: Approver) -> Approvals {
        Approvals { approver, always: HashSet::new() }
    }

    /// Only a clear yes allows the call.
    pub fn ask(&mut self, tool: &Tool, preview: &str, cancel: &Cancel) -> Decision {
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
        let choices = format!("y = yes, a = always {extent}, n [reason] = no");
        let question = format!("  | {shown}\nAllow {name}? {subject} ({choices}) ");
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
                Answer::No(reason) => return Decision::deny("user", &refusal(&reason)),
                Answer::Unclear => ui::warn("answer y alone to allow it, or n and your reason"),
            }
        }
    }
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
