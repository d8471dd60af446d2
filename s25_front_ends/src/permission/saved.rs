//! Turns a yes to one command into a rule in the user's settings, so that it is not asked tomorrow.

use std::path::PathBuf;
use std::sync::Mutex;

use crate::permission::policy::Rule;
use crate::plumbing::sync::lock;
use crate::plumbing::{json_file, shell_words, ui};
use crate::tool::Tool;

pub struct RuleFile {
    /// The user's settings. With `None`, nothing is offered.
    file: Option<PathBuf>,
    /// Those that this process saved. The next one reads them from the file.
    pub rules: Mutex<Vec<Rule>>,
}

impl RuleFile {
    pub fn new(file: Option<PathBuf>) -> RuleFile {
        RuleFile { file, rules: Mutex::default() }
    }

    /// For `cargo test --all`, the prefix is `cargo test`. Where no subcommand follows the
    /// program, as in `rm -r build`, the program alone would allow too much, so every word stays.
    pub fn offer(&self, tool: &Tool, command: &str) -> Option<String> {
        if self.file.is_none() || tool.spec.name != "bash" {
            return None;
        }
        let mut words = shell_words::single_command(command)?;
        if words.get(1).is_some_and(|word| word.bytes().all(|byte| byte.is_ascii_lowercase())) {
            words.truncate(2);
        }
        shell_words::join_plain(&words)
    }

    pub fn save(&self, prefix: &str) {
        lock(&self.rules).push(Rule::Prefix(prefix.split(' ').map(String::from).collect()));
        let Some(file) = &self.file else { return };
        match json_file::add_to_list(file, "allow", &format!("bash:{prefix}")) {
            Ok(()) => ui::note("saved in your settings, for every project"),
            Err(why) => ui::warn(&format!("the rule holds for this run only: {why}")),
        }
    }
}
