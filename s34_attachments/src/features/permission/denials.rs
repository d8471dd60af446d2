//! `--deny`: what may not happen, whatever else allows it.
//!
//! An allowance must be sure of what a line does. A denial errs the other way, and matches whatever
//! looks like it. It stops an accident, but not a script that hides the words.

use std::path::Path;

use harness_llm::ToolSpec;
use serde_json::Value;

use crate::features::permission::{policy, shell_words};
use crate::os::error::Error;
use crate::os::text;
use crate::settings::Settings;
use crate::tool::Tool;
use crate::tool::schema::Arguments;
use crate::workspace::Workspace;
use crate::workspace::boundary::Access;
use crate::workspace::denied_paths::DeniedPath;

#[derive(Clone)]
pub struct Denial {
    /// As the person wrote it.
    rule: String,
    target: Target,
}

#[derive(Clone)]
enum Target {
    Tool(String),
    Command(Vec<String>),
    Path(DeniedPath),
}

impl Denial {
    pub fn covers(&self, workspace: &Workspace, tool: &Tool, arguments: &Arguments) -> bool {
        match &self.target {
            Target::Tool(name) => {
                *name == tool.spec.name
                    || policy::server_of(&tool.spec.name) == Some(name)
                    // Any tool that runs a command is `bash` by another name.
                    || (name == "bash" && tool.access == Access::Runs)
            }
            Target::Command(wanted) => {
                tool.access == Access::Runs
                    && commands_in(tool, arguments).iter().any(|words| has_in_order(words, wanted))
            }
            // For a file tool, the workspace's boundary does this.
            Target::Path(path) => {
                matches!(tool.access, Access::Runs | Access::External)
                    && commands_in(tool, arguments)
                        .concat()
                        .iter()
                        .any(|word| path.is_named_by(workspace, word))
            }
        }
    }

    pub fn reason(&self) -> String {
        format!("The user has a rule against it: `{}`. Do not try it another way.", self.rule)
    }

    pub fn is_of_read(&self) -> bool {
        matches!(&self.target, Target::Tool(name) if name == "read")
    }

    pub fn path(&self) -> Option<DeniedPath> {
        match &self.target {
            Target::Path(path) => Some(path.clone()),
            _ => None,
        }
    }
}

/// Whether the program is among `words`, and the other wanted words follow it. Anything may stand
/// before and between them, so `git push` covers `timeout 9 /usr/bin/git -C app push`.
fn has_in_order(words: &[String], wanted: &[String]) -> bool {
    let Some((program, arguments)) = wanted.split_first() else { return false };
    let (flags, operands): (Vec<&String>, Vec<&String>) =
        arguments.iter().partition(|word| word.starts_with('-'));
    let name_of = |word: &str| word.rsplit('/').next().unwrap_or_default().to_lowercase();
    let mut rest = words.iter();
    rest.any(|word| name_of(word) == name_of(program))
        && operands.into_iter().all(|operand| rest.any(|word| word == operand))
        && flags.into_iter().all(|flag| has_flag(words, flag))
}

/// A flag may stand anywhere, and `-rf` may be written as `-fr` or as `-r -f`.
fn has_flag(words: &[String], flag: &str) -> bool {
    let is_short = |word: &str| word.starts_with('-') && !word.starts_with("--");
    if !is_short(flag) {
        return words.iter().any(|word| word == flag);
    }
    flag.chars().all(|letter| words.iter().any(|word| is_short(word) && word.contains(letter)))
}

/// The words of each text that the call carries. A text also counts whole, since a path may have spaces.
fn commands_in(tool: &Tool, arguments: &Arguments) -> Vec<Vec<String>> {
    let mut texts = Vec::from_iter(tool.command.as_deref());
    let mut values = vec![&arguments.0];
    while let Some(value) = values.pop() {
        match value {
            Value::String(text) => texts.push(text),
            Value::Array(items) => values.extend(items),
            Value::Object(fields) => values.extend(fields.values()),
            _ => {}
        }
    }
    let mut commands = Vec::new();
    for text in texts {
        commands.extend(loosely_split(text));
        commands.extend(shell_words::commands(text).unwrap_or_default());
        commands.push(vec![text.into()]);
    }
    commands
}

/// It ignores quotes, so it finds the commands inside `bash -c '...'` and `$(...)` too.
fn loosely_split(line: &str) -> Vec<Vec<String>> {
    let bare = line.replace("\\\n", "").replace(['\'', '"', '\\'], "");
    // The `&` of a redirection does not end a command.
    let bare = bare.replace(">&", ">").replace("&>", ">");
    let mut commands = Vec::new();
    for command in bare.split([';', '&', '|', '\n']) {
        let words =
            command.split(|letter: char| letter.is_whitespace() || "()`<>=".contains(letter));
        commands.push(words.filter(|word| !word.is_empty()).map(String::from).collect());
    }
    commands
}

/// The denials of every layer. One that cannot be understood stops the start.
pub fn from_settings(settings: &Settings) -> Result<Vec<Denial>, Error> {
    let mut denials = Vec::new();
    for setting in settings.all("deny") {
        let rule = setting.text();
        let target = parse(&rule, setting.base.as_deref());
        let target = target.map_err(|why| setting.fault(&format!("'{rule}' {why}")))?;
        denials.push(Denial { rule, target });
    }
    Ok(denials)
}

fn parse(rule: &str, base: Option<&Path>) -> Result<Target, String> {
    match rule.split_once(':') {
        None if text::is_plain_name(rule, 64) => Ok(Target::Tool(rule.into())),
        Some(("path", glob)) => Ok(Target::Path(DeniedPath::parse(glob.trim(), base)?)),
        Some(("bash", prefix)) => match loosely_split(prefix).as_slice() {
            [words] if !words.is_empty() && !prefix.contains('*') => {
                Ok(Target::Command(words.clone()))
            }
            _ => Err("must give the first words of one command, as in 'bash:git push'".into()),
        },
        _ => Err("is no rule: write TOOL, 'bash:PREFIX' or 'path:GLOB'".into()),
    }
}

/// A misspelt tool would deny nothing.
pub fn check_names(
    denials: &[Denial],
    tools: &[ToolSpec],
    has_all_tools: bool,
) -> Result<(), Error> {
    for denial in denials {
        let Target::Tool(name) = &denial.target else { continue };
        // These come and go with the workspace's skills and servers.
        let may_be_absent = name == "skill" || name.starts_with("mcp__") || !has_all_tools;
        if !may_be_absent && !tools.iter().any(|tool| tool.name == *name) {
            let remedy = format!("to deny a program, write 'bash:{name}'");
            return Err(Error::Usage(format!(
                "`deny` names `{name}`, which is not a tool; {remedy}"
            )));
        }
    }
    Ok(())
}
