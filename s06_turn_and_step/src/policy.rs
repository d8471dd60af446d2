//! Decides whether a call may run, from what the tool does and what the person allowed.

use crate::cli::Options;
use crate::error::Error;
use crate::registry::Registry;
use crate::schema::Arguments;
use crate::shell_words;
use crate::tool::{Access, Tool};
use crate::workspace::Workspace;

/// What one `--allow` says.
#[derive(PartialEq)]
pub enum Rule {
    Tool(String),
    Prefix(Vec<String>),
    Variable(String),
}

impl Rule {
    pub fn parse(text: &str) -> Result<Rule, &'static str> {
        match text.split_once(':') {
            None => Ok(Rule::Tool(text.into())),
            Some(("env", name)) if !name.is_empty() => Ok(Rule::Variable(name.into())),
            Some(("bash", prefix)) => match shell_words::commands(prefix).as_deref() {
                Some([words]) if !prefix.contains('*') => Ok(Rule::Prefix(words.clone())),
                _ => Err("a prefix is the first words of one command, as in 'bash:cargo test'"),
            },
            Some(_) => Err("--allow takes TOOL, 'bash:PREFIX' or env:NAME"),
        }
    }
}

/// Catches a misspelt tool at the start, before a call is denied because of it.
pub fn check_rules(rules: &[Rule], tools: &Registry) -> Result<(), Error> {
    for rule in rules {
        if let Rule::Tool(name) = rule
            && tools.get(name).is_none()
        {
            return Err(Error::Usage(format!("--allow names `{name}`, which is not a tool here")));
        }
    }
    Ok(())
}

/// A verdict other than `Ask` gives its reason.
pub enum Verdict {
    Allow(&'static str),
    Ask,
    Deny(String),
}

/// The denials come first, so that no flag gets past them.
pub fn judge(
    options: &Options,
    workspace: &Workspace,
    tool: &Tool,
    arguments: &Arguments,
) -> Verdict {
    if tool.access != Access::Runs
        && let Some(path) = arguments.optional_text("path")
        && let Err(reason) = workspace.locate(path, tool.access)
    {
        return Verdict::Deny(reason);
    }
    let allows = |name: &str| options.allow.contains(&Rule::Tool(name.into()));
    let command = arguments.text("command");
    match tool.access {
        Access::Looks => Verdict::Allow("it only looks"),
        _ if options.plan => Verdict::Deny("This is plan mode. Describe your plan instead.".into()),
        _ if options.yolo => Verdict::Allow("--yolo"),
        _ if allows(&tool.spec.name) => Verdict::Allow("--allow"),
        Access::Runs if covers(&options.allow, command) => Verdict::Allow("--allow"),
        _ => Verdict::Ask,
    }
}

/// Whether every command in `line` starts with the words of some rule.
fn covers(rules: &[Rule], line: &str) -> bool {
    let allowed = |words: &Vec<String>| {
        rules.iter().any(|rule| matches!(rule, Rule::Prefix(prefix) if words.starts_with(prefix)))
    };
    shell_words::commands(line).is_some_and(|commands| commands.iter().all(allowed))
}
