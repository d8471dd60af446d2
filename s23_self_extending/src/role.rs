//! What a child agent is for, and the tools that it gets. No role can spawn another agent.

const LOOKING: [&str; 4] = ["read", "glob", "grep", "skill"];
const CHANGING: [&str; 3] = ["write", "edit", "bash"];

pub const NAMES: [&str; 3] = ["explorer", "editor", "reviewer"];

pub struct Role {
    pub name: String,
    pub prompt: String,
    pub tools: Vec<&'static str>,
}

impl Role {
    pub fn named(name: &str) -> Role {
        let (duty, tools) = match name {
            "editor" => ("Make the change that you are given.", [&LOOKING[..], &CHANGING].concat()),
            "reviewer" => {
                ("Read the work that you are shown, and report its faults.", LOOKING.into())
            }
            _ => ("Find out what you are asked, and change nothing.", LOOKING.into()),
        };
        let prompt = format!(
            "Your role is {name}. {duty} You work for another agent, which sees only your \
             last message, so put your whole conclusion there."
        );
        Role { name: name.into(), prompt, tools }
    }
}
