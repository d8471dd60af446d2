//! Turns a yes into a rule for this workspace, so that it is not asked tomorrow.

use std::path::PathBuf;
use std::sync::Mutex;

use crate::conversation::tell;
use crate::features::permission::policy::Rule;
use crate::features::permission::shell_words;
use crate::os::sync::lock;
use crate::settings::json_file;
use crate::tool::Tool;
use crate::workspace::boundary::Access;

pub struct RuleFile {
    /// The user's settings for this workspace. With `None`, nothing is offered.
    file: Option<PathBuf>,
    /// Those that this process saved. The next one reads them from the file.
    pub rules: Mutex<Vec<Rule>>,
}

impl RuleFile {
    pub fn new(file: Option<PathBuf>) -> RuleFile {
        RuleFile { file, rules: Mutex::default() }
    }

    /// The part of the question that offers to save the answer.
    pub fn offer(&self, tool: &Tool) -> &'static str {
        // A mounted tool's name says nothing of the command that it will run tomorrow.
        if self.file.is_none() || tool.command.is_some() {
            ""
        } else if tool.access == Access::Runs {
            "s [first words] = save for this workspace, "
        } else {
            "s = save for this workspace, "
        }
    }

    /// Saves what "always" would cover, or else the prefix `words`. An error asks for another answer.
    pub fn save(&self, tool: &Tool, line: &str, words: &str) -> Result<(), &'static str> {
        let file = self.file.as_ref().filter(|_| !self.offer(tool).is_empty());
        let file = file.ok_or("this cannot be saved; answer y, a or n")?;
        let (rule, text) = match (tool.access, words) {
            (Access::Runs, "") => (Rule::Line(line.into()), format!("bash={line}")),
            (Access::Runs, _) => (Rule::Prefix(prefix(line, words)?), format!("bash:{words}")),
            (_, "") => (Rule::Tool(tool.spec.name.clone()), tool.spec.name.clone()),
            _ => return Err("answer s alone to save it, or n and your reason"),
        };
        lock(&self.rules).push(rule);
        match json_file::add_to_list(file, "allow", &text) {
            Ok(()) => tell::note("saved for this workspace; --show-settings names the file"),
            Err(why) => tell::warn(&format!("the rule holds for this run only: {why}")),
        }
        Ok(())
    }
}

/// The words must start a command in `line`, so that "save it elsewhere" is not taken for a yes.
fn prefix(line: &str, words: &str) -> Result<Vec<String>, &'static str> {
    let commands =
        shell_words::commands(line).ok_or("no prefix can cover this line; answer s alone")?;
    match shell_words::commands(words).as_deref() {
        Some([prefix])
            if !words.contains('*') && commands.iter().any(|words| words.starts_with(prefix)) =>
        {
            Ok(prefix.clone())
        }
        _ => Err("after s, type the first words of this command, or nothing"),
    }
}
