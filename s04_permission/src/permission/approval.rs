//! Puts a call to the person, and remembers an "always" until the process ends.

use std::collections::HashSet;

use crate::permission::Decision;
use crate::plumbing::keyboard::Keyboard;
use crate::tool::Tool;
use crate::workspace::boundary::Access;

/// Shows a question and returns the answer, or `None` if nobody is there.
pub type Approver = Box<dyn Fn(&str) -> Option<String>>;

pub fn at(keyboard: Keyboard) -> Approver {
    Box::new(move |question| keyboard.ask(question))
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
    pub fn ask(&mut self, tool: &Tool, preview: &str) -> Decision {
        let name = &tool.spec.name;
        let (key, extent) = match tool.access {
            Access::Runs => (format!("run {preview}"), "this exact command"),
            _ => (format!("tool {name}"), "this tool"),
        };
        if self.always.contains(&key) {
            return Decision { allowed: true, reason: "always".into() };
        }
        let shown = preview.trim_end_matches('\n').replace('\n', "\n  | ");
        let choices = format!("y = yes, a = always {extent}, n [reason] = no");
        let question = format!("  | {shown}\nAllow {name}? ({choices}) ");
        let Some(answer) = (self.approver)(&question) else {
            let reason = "It needs approval, and nobody can be asked. The user can pass --allow.";
            return Decision { allowed: false, reason: reason.into() };
        };
        match answer.trim().to_lowercase().as_str() {
            "y" | "yes" => Decision { allowed: true, reason: "yes".into() },
            "a" | "always" => {
                self.always.insert(key);
                Decision { allowed: true, reason: "always".into() }
            }
            _ => Decision { allowed: false, reason: refusal(answer.trim()) },
        }
    }
}

/// What the model is told. A reason helps it to find what the person does want.
fn refusal(answer: &str) -> String {
    let (first, rest) = answer.split_once([' ', ',', ':']).unwrap_or((answer, ""));
    let starts_with_no = matches!(first.to_lowercase().as_str(), "n" | "no");
    let reason = if starts_with_no { rest.trim() } else { answer };
    if reason.is_empty() {
        return "The user said no. Do not try it another way; ask what they want.".into();
    }
    format!("The user said no: {reason}")
}
