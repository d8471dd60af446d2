//! What a child agent can be for, and the tools that it gets. No role can spawn another agent.

use crate::agent::role::Role;

pub const LOOKING: &[&str] = &["read", "glob", "grep", "skill"];
pub const REVIEWING: &[&str] = &["read", "glob", "grep", "skill", "status"];
const CHANGING: &[&str] = &["write", "edit", "bash"];

pub const NAMES: [&str; 3] = ["explorer", "editor", "reviewer"];

pub fn named(name: &str) -> Result<Role, String> {
    let (duty, tools) = match name {
        "explorer" => ("Find out what you are asked, and change nothing.", LOOKING.to_vec()),
        "editor" => ("Make the change that you are given.", [LOOKING, CHANGING].concat()),
        "reviewer" => {
            ("Read the work that you are shown, and report its faults.", REVIEWING.to_vec())
        }
        _ => {
            return Err(format!("There is no role `{name}`. The roles are: {}.", NAMES.join(", ")));
        }
    };
    let prompt = format!(
        "Your role is {name}. {duty} You work for another agent, which sees only your \
         last message, so put your whole conclusion there."
    );
    Ok(Role { name: name.into(), prompt, tools })
}

/// The tools that some role is given.
pub fn all_tools() -> Vec<&'static str> {
    [REVIEWING, CHANGING].concat()
}
