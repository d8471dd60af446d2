//! Keeps secrets out of commands, and out of whatever the model and the person are shown.

use std::cmp::Reverse;
use std::env;
use std::ffi::OsString;
use std::path::Path;

use harness_llm::dotenv;

use crate::output::{Output, ToolResult};
use crate::policy::Rule;

/// A shorter value, such as `true`, would be found everywhere.
const MIN_SECRET_CHARS: usize = 12;

/// `MY_API_KEY` is a secret's name, and `KEYBOARD` is not.
fn is_secret_name(name: &str) -> bool {
    let name = name.to_uppercase();
    let mut parts = name.split(|c: char| !c.is_ascii_alphanumeric());
    // These hold the names of git's settings, and git fails if one is missing.
    !name.starts_with("GIT_CONFIG_KEY_")
        && parts.any(|part| matches!(part, "KEY" | "TOKEN" | "SECRET" | "PASSWORD"))
}

/// The environment variables that commands do not get.
pub fn hidden_names(rules: &[Rule]) -> Vec<OsString> {
    let hidden = |name: &str| is_secret_name(name) && !rules.contains(&Rule::Variable(name.into()));
    env::vars_os().map(|(name, _)| name).filter(|name| hidden(&name.to_string_lossy())).collect()
}

/// No `Debug`: these are names and their secret values.
pub struct Secrets(Vec<(String, String)>);

impl Secrets {
    /// From the environment, the harness's own `.env` and the workspace's.
    pub fn gather(workspace: &Path) -> Secrets {
        let lossy = |text: OsString| text.to_string_lossy().into_owned();
        let mut all: Vec<_> =
            env::vars_os().map(|(name, value)| (lossy(name), lossy(value))).collect();
        for folder in [Path::new("."), workspace] {
            all.extend(dotenv::read(&folder.join(".env")).unwrap_or_default().values);
        }
        // `read` numbers each line, so a key of several lines must be known line by line too.
        for (name, value) in all.clone().into_iter().filter(|(_, value)| value.contains('\n')) {
            all.extend(value.lines().map(|line| (name.clone(), line.into())));
        }
        all.retain(|(name, value)| {
            is_secret_name(name) && value.trim().chars().count() >= MIN_SECRET_CHARS
        });
        // The longest first, in case one secret is part of another.
        all.sort_by_key(|(_, value)| Reverse(value.len()));
        Secrets(all)
    }

    pub fn redact(&self, mut text: String) -> String {
        for (name, value) in &self.0 {
            text = text.replace(value.trim(), &format!("[redacted {name}]"));
        }
        text
    }

    pub fn redact_result(&self, result: ToolResult) -> ToolResult {
        let output = result.map_err(|error| self.redact(error))?;
        Ok(Output { text: self.redact(output.text), diff: self.redact(output.diff), ..output })
    }
}
