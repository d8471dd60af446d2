//! Turns a yes to one command into a rule in the user's settings, so that it is not asked tomorrow.

use std::path::{Path, PathBuf};
use std::sync::Mutex;

use crate::permission::policy::Rule;
use crate::plumbing::sync::lock;
use crate::plumbing::{json_file, shell_words, ui};
use crate::tool::Tool;
use crate::tool::schema::Arguments;

#[derive(Default)]
pub struct SavedRules {
    /// The user's settings. With `None`, nothing is offered.
    pub file: Option<PathBuf>,
    /// Those that this process saved. The next one reads them from the file.
    rules: Mutex<Vec<Rule>>,
}

/// A rule that the person may save.
pub struct Offer<'a> {
    prefix: Vec<String>,
    file: &'a Path,
    rules: &'a Mutex<Vec<Rule>>,
}

impl SavedRules {
    pub fn rules(&self) -> Vec<Rule> {
        lock(&self.rules).clone()
    }

    /// For `cargo test --all`, the rule is `cargo test`. Where no subcommand follows the program,
    /// as in `rm -r build`, the program alone would allow too much, so the rule keeps every word.
    pub fn offer(&self, tool: &Tool, arguments: &Arguments) -> Option<Offer<'_>> {
        let mut commands = shell_words::commands(arguments.text("command"))?;
        if tool.spec.name != "bash" || commands.len() != 1 {
            return None;
        }
        let mut prefix = commands.remove(0);
        if prefix.get(1).is_some_and(|word| word.bytes().all(|byte| byte.is_ascii_lowercase())) {
            prefix.truncate(2);
        }
        // A word that was in quotes would mean something else in the file.
        let text = prefix.join(" ");
        if text.contains('*') || shell_words::commands(&text)? != [prefix.clone()] {
            return None;
        }
        Some(Offer { prefix, file: self.file.as_ref()?, rules: &self.rules })
    }
}

impl Offer<'_> {
    pub fn text(&self) -> String {
        format!("bash:{}", self.prefix.join(" "))
    }

    pub fn accept(self) {
        match json_file::add_to_list(self.file, "allow", &self.text()) {
            Ok(()) => ui::note(&format!("saved in {}, for every project", self.file.display())),
            Err(why) => ui::warn(&format!("the rule holds for this run only: {why}")),
        }
        lock(self.rules).push(Rule::Prefix(self.prefix));
    }
}
