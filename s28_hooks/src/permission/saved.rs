//! Turns a yes into a rule in the user's settings, so that it is not asked tomorrow.

use std::path::PathBuf;
use std::sync::Mutex;

use crate::permission::policy::Rule;
use crate::plumbing::sync::lock;
use crate::plumbing::{json_file, shell_words, ui};
use crate::session::records::Decision;
use crate::tool::Tool;
use crate::workspace::boundary::Access;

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

    /// The rules that would allow this call: its tool, or the start of each command in its line.
    pub fn offer(&self, tool: &Tool, line: &str) -> Vec<Rule> {
        if self.file.is_some() && tool.spec.name == "bash" {
            let prefixes = shell_words::prefixes(line).unwrap_or_default();
            return prefixes.into_iter().map(Rule::Prefix).collect();
        }
        // A mounted tool's name says nothing of the command that it will run tomorrow.
        let goes_by_name = self.file.is_some() && tool.access != Access::Runs;
        if goes_by_name { vec![Rule::Tool(tool.spec.name.clone())] } else { Vec::new() }
    }

    pub fn save(&self, offer: &[Rule]) -> Decision {
        lock(&self.rules).extend_from_slice(offer);
        if let Some(file) = &self.file {
            let add = |rule: &Rule| json_file::add_to_list(file, "allow", &rule.to_string());
            match offer.iter().try_for_each(add) {
                Ok(()) => ui::note("saved in your settings, for every project"),
                Err(why) => ui::warn(&format!("the rule holds for this run only: {why}")),
            }
        }
        Decision::allow("user", "saved")
    }
}
