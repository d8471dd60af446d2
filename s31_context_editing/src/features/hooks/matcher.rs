//! Decides whether a hook is meant for a call. In doubt it is, since it may be a guard.

use regex_lite::{Regex, RegexBuilder};
use serde_json::Value;

use crate::features::permission::shell_words;
use crate::os::text;

/// What other harnesses call a tool, after the name that a hook is sent.
const ALIASES: [(&str, &[&str]); 4] = [
    ("Bash", &["shell", "run_shell_command"]),
    ("Write", &["apply_patch", "write_file"]),
    ("Edit", &["apply_patch", "MultiEdit", "replace"]),
    ("Agent", &["Task"]),
];

/// The tools whose calls a rule such as `Bash(git *)` can tell apart.
const TOOLS_WITH_RULES: [&str; 6] = ["bash", "read", "write", "edit", "glob", "grep"];

#[derive(Clone)]
pub struct Matcher {
    name: Regex,
    /// For a rule: what the call's command or path must look like.
    subject: Option<Regex>,
}

impl Matcher {
    /// `Edit|Write` is a list of whole names, and `Bash(git *)` a rule. Anything else is a regular expression.
    pub fn parse(text: &str) -> Result<Matcher, String> {
        let text = text.trim();
        let names: Vec<&str> = text.split(['|', ',']).map(str::trim).collect();
        let starts_a_rule = |name: &&str| {
            let (tool, _) = name.split_once('(').unwrap_or_default();
            TOOLS_WITH_RULES.contains(&tool.trim().to_lowercase().as_str())
        };
        let name = if text.is_empty() || text == "*" {
            ".*".into()
        } else if names.iter().all(|name| text::is_plain_name(name, usize::MAX)) {
            format!("^({})$", names.join("|"))
        } else if names.iter().any(starts_a_rule) {
            return Matcher::rule(text);
        } else {
            text.to_string()
        };
        Ok(Matcher { name: regex(&name)?, subject: None })
    }

    fn rule(text: &str) -> Result<Matcher, String> {
        let parts = text.strip_suffix(')').and_then(|text| text.split_once('('));
        let Some((tool, pattern)) =
            parts.filter(|(tool, pattern)| text::is_plain_name(tool, 64) && !pattern.contains(')'))
        else {
            return Err("write one rule, such as `Bash(git *)`, or only names".into());
        };
        let wild = |pattern: &str| regex_lite::escape(pattern).replace(r"\*", ".*");
        let subject = if tool.eq_ignore_ascii_case("bash") {
            let start = pattern.strip_suffix(" *").or(pattern.strip_suffix(":*"));
            let end = if start.is_some() { "( |$)" } else { "$" };
            format!(r"^(\w+=\S* )*{}{end}", wild(start.unwrap_or(pattern)))
        } else {
            let pattern = pattern.trim_start_matches("./").trim_start_matches(['~', '/']);
            format!("(^|/){}(/|$)", wild(&pattern.replace("**/", "*")))
        };
        // A rule for `Edit` is about every way to change a file.
        let tool = if tool.eq_ignore_ascii_case("edit") { "edit|write" } else { tool };
        Ok(Matcher { name: regex(&format!("^({tool})$"))?, subject: Some(regex(&subject)?) })
    }

    /// An event with neither a tool nor a source always matches.
    pub fn matches(&self, fields: &Value) -> bool {
        let keys = ["tool_name", "harness_tool_name", "source"];
        let mut names: Vec<&str> = keys.iter().filter_map(|key| fields[key].as_str()).collect();
        for (name, aliases) in ALIASES {
            if fields["tool_name"] == name {
                names.extend(aliases);
            }
        }
        let has_name = names.is_empty() || names.iter().any(|name| self.name.is_match(name));
        has_name && self.subject.as_ref().is_none_or(|subject| fits(subject, &fields["tool_input"]))
    }
}

fn fits(subject: &Regex, input: &Value) -> bool {
    if let Some(line) = input["command"].as_str() {
        let Some(commands) = shell_words::commands(line) else { return true };
        return subject.is_match(line)
            || commands.iter().any(|words| subject.is_match(&words.join(" ")));
    }
    input["file_path"].as_str().is_none_or(|path| subject.is_match(path))
}

fn regex(pattern: &str) -> Result<Regex, String> {
    RegexBuilder::new(pattern).case_insensitive(true).build().map_err(|error| error.to_string())
}
