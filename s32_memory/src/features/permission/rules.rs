//! Reads the rules that `--allow` gives, and refuses one that could never apply.

use harness_llm::ToolSpec;

use crate::conversation::tell;
use crate::features::permission::policy::{self, Mode, Policy, Rule};
use crate::features::permission::shell_words;
use crate::flags::Flags;
use crate::os::error::Error;
use crate::settings::{Origin, Settings};

pub fn policy(flags: &Flags) -> Result<Policy, Error> {
    let mut policy = Policy { mode: Mode::Ask, rules: from_settings(&flags.settings)? };
    // Plan mode can end, so `Config` holds that.
    if flags.is_on("--yolo") {
        policy.mode = Mode::Yolo;
    }
    Ok(policy)
}

pub fn parse(text: &str) -> Result<Rule, Error> {
    let refuse = |why: &str| Error::Usage(format!("failed to parse '{text}': {why}"));
    if let Some(("bash", line)) = text.split_once('=') {
        return Ok(Rule::Line(line.into()));
    }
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
        Some(_) => Err(refuse("--allow takes TOOL, 'bash:PREFIX', 'bash=LINE' or env:NAME")),
    }
}

/// Catches a misspelt tool at the start, before a call is denied because of it.
pub fn check_tool_names(rules: &[Rule], tools: &[ToolSpec]) -> Result<(), Error> {
    for rule in rules {
        // A server may be down today, or have changed its tools, and neither should stop the start.
        if let Rule::Tool(name) = rule
            && name.starts_with("mcp__")
        {
            let is_up = tools.iter().any(|tool| {
                policy::server_of(&tool.name)
                    .is_some_and(|server| policy::server_of(name) == Some(server))
            });
            if is_up && !tools.iter().any(|tool| tool.name == *name) {
                tell::warn(&format!("--allow names `{name}`, which its server does not offer"));
            }
            continue;
        }
        if let Rule::Tool(name) = rule
            && !tools.iter().any(|tool| tool.name == *name)
        {
            return Err(Error::Usage(format!("--allow names `{name}`, which is not a tool here")));
        }
    }
    Ok(())
}

/// The rules of every layer. A mistake in a file names its line.
pub fn from_settings(settings: &Settings) -> Result<Vec<Rule>, Error> {
    let mut rules = Vec::new();
    for setting in settings.all("allow") {
        match parse(&setting.text()) {
            Err(Error::Usage(why)) if setting.origin != Origin::Flag => {
                return Err(setting.fault(&why));
            }
            outcome => rules.push(outcome?),
        }
    }
    Ok(rules)
}

/// A file serves every run, and some runs lack the tool that it names. So that is at most a warning.
pub fn check_allowed(
    settings: &Settings,
    tools: &[ToolSpec],
    has_all_tools: bool,
) -> Result<(), Error> {
    for setting in settings.all("allow") {
        let outcome = check_tool_names(&[parse(&setting.text())?], tools);
        if setting.origin == Origin::Flag {
            outcome?;
        } else if outcome.is_err() && has_all_tools {
            tell::warn(&format!("{}: `{}` is not a tool here", setting.place, setting.text()));
        }
    }
    Ok(())
}
