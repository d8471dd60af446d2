//! Reads the rules that `--allow` gives, and refuses one that could never apply.

use harness_llm::ToolSpec;

use crate::features::permission::policy::{Mode, Policy, Rule};
use crate::features::permission::shell_words;
use crate::flags::Flags;
use crate::os::error::Error;

pub fn policy(flags: &Flags) -> Result<Policy, Error> {
    let mut policy = Policy { mode: Mode::Ask, rules: Vec::new() };
    for text in flags.values("--allow") {
        policy.rules.push(parse(&text)?);
    }
    if flags.has("--yolo") {
        policy.mode = Mode::Yolo;
    }
    if flags.has("--plan") {
        policy.mode = Mode::Plan;
    }
    Ok(policy)
}

pub fn parse(text: &str) -> Result<Rule, Error> {
    let refuse = |why: &str| Error::Usage(format!("failed to parse '{text}': {why}"));
    match text.split_once(':') {
        None => Ok(Rule::Tool(text.into())),
        Some(("env", name)) if !name.is_empty() => Ok(Rule::Variable(name.into())),
        Some(("bash", prefix)) => {
            let mut commands = shell_words::commands(prefix).unwrap_or_default();
            if commands.len() != 1 || prefix.contains('*') {
                return Err(refuse(
                    "a prefix is the first words of one command, as in 'bash:cargo test'",
                ));
            }
            Ok(Rule::Prefix(commands.remove(0)))
        }
        Some(_) => Err(refuse("--allow takes TOOL, 'bash:PREFIX' or env:NAME")),
    }
}

/// Catches a misspelt tool at the start, before a call is denied because of it.
pub fn check_tool_names(rules: &[Rule], tools: &[ToolSpec]) -> Result<(), Error> {
    for rule in rules {
        if let Rule::Tool(name) = rule
            && !tools.iter().any(|tool| tool.name == *name)
        {
            return Err(Error::Usage(format!("--allow names `{name}`, which is not a tool here")));
        }
    }
    Ok(())
}
