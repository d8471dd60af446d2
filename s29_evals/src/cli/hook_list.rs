//! Reads `hooks` from the settings: a mistake stops the start, and what only another harness supports gets a warning.

use std::time::Duration;

use regex_lite::Regex;
use serde::Deserialize;
use serde_json::{Map, Value, json};

use crate::extension::hooks::hook::{Hook, HookEvent};
use crate::plumbing::error::Error;
use crate::plumbing::{text, ui};
use crate::settings::{Setting, Settings};

const MAX_HOOKS: usize = 64;
const DEFAULT_TIMEOUT_S: f64 = 600.0;
const MAX_TIMEOUT_S: f64 = 86_400.0;
const SHAPE: &str =
    r#"[{"matcher": "Bash", "hooks": [{"type": "command", "command": "./guard.sh"}]}]"#;

#[derive(Deserialize)]
struct Group {
    matcher: Option<String>,
    hooks: Vec<Map<String, Value>>,
    #[serde(flatten)]
    others: Map<String, Value>,
}

/// The layers add up, so that a project cannot take away a hook of the user's.
pub fn parse(settings: &Settings) -> Result<Vec<Hook>, Error> {
    let mut hooks = Vec::new();
    for setting in settings.all("hooks") {
        for (name, groups) in setting.value.as_object().into_iter().flatten() {
            let Ok(event) = HookEvent::deserialize(json!(name)) else {
                let known = "SessionStart, UserPromptSubmit, PreToolUse, PostToolUse and Stop";
                ui::warn(&format!(
                    "{}: hooks for `{name}` never run; the events are {known}",
                    setting.place
                ));
                continue;
            };
            let parsed = of_event(setting, event, groups);
            hooks.extend(
                parsed.map_err(|why| setting.fault(&format!("in the hooks for {name}, {why}")))?,
            );
        }
        if hooks.len() > MAX_HOOKS {
            return Err(setting.fault(&format!("there may be at most {MAX_HOOKS} hooks")));
        }
    }
    Ok(hooks)
}

fn of_event(setting: &Setting, event: HookEvent, groups: &Value) -> Result<Vec<Hook>, String> {
    let groups = Vec::<Group>::deserialize(groups)
        .map_err(|error| format!("{error}; the shape is {SHAPE}"))?;
    let mut hooks = Vec::new();
    for group in groups {
        for key in group.others.keys().filter(|key| *key != "description") {
            ui::warn(&format!(
                "{}: `{key}` is ignored; a group has `matcher` and `hooks`",
                setting.place
            ));
        }
        let matcher = matcher(group.matcher.as_deref().unwrap_or_default())?;
        for entry in group.hooks {
            if let Some(kind) = entry.get("type")
                && kind != "command"
            {
                ui::warn(&format!(
                    "{}: a hook of type {kind} never runs; only a command does",
                    setting.place
                ));
                continue;
            }
            for key in entry.keys() {
                if !["type", "command", "args", "timeout", "statusMessage"].contains(&key.as_str())
                {
                    ui::warn(&format!("{}: a hook's `{key}` is ignored", setting.place));
                }
            }
            hooks.push(Hook {
                event,
                matcher: matcher.clone(),
                command: command_line(&entry)?,
                timeout: timeout(entry.get("timeout"))?,
                origin: setting.origin,
            });
        }
    }
    Ok(hooks)
}

/// With `args`, `command` is one program and no shell reads the words, so each is quoted.
fn command_line(entry: &Map<String, Value>) -> Result<String, String> {
    let command = entry.get("command").and_then(Value::as_str).unwrap_or_default();
    if command.trim().is_empty() {
        return Err("each needs a `command`, which is a string".into());
    }
    let Some(arguments) = entry.get("args") else { return Ok(command.into()) };
    let arguments =
        Vec::<String>::deserialize(arguments).map_err(|_| "`args` takes a list of strings")?;
    let mut line = format!("exec {}", quoted(command));
    for argument in &arguments {
        line += &format!(" {}", quoted(argument));
    }
    Ok(line)
}

/// One word of shell, in which only `${CLAUDE_PROJECT_DIR}` is filled in.
fn quoted(word: &str) -> String {
    let word = word.replace('\'', r"'\''");
    format!("'{}'", word.replace("${CLAUDE_PROJECT_DIR}", r#"'"$CLAUDE_PROJECT_DIR"'"#))
}

/// `Edit|Write` is a list of whole names. Only other punctuation makes a regular expression.
fn matcher(text: &str) -> Result<Regex, String> {
    let names: Vec<&str> = text.split(['|', ',']).map(str::trim).collect();
    let pattern = if text.is_empty() || text == "*" {
        ".*".into()
    } else if names.iter().all(|name| text::is_plain_name(name, usize::MAX)) {
        format!("^({})$", names.join("|"))
    } else {
        text.to_string()
    };
    Regex::new(&pattern)
        .map_err(|error| format!("the matcher `{}` cannot be used: {error}", text::clip(text, 80)))
}

fn timeout(value: Option<&Value>) -> Result<Duration, String> {
    match value.map_or(Some(DEFAULT_TIMEOUT_S), Value::as_f64) {
        Some(seconds) if seconds > 0.0 && seconds <= MAX_TIMEOUT_S => {
            Ok(Duration::from_secs_f64(seconds))
        }
        _ => Err(format!("`timeout` takes a number of seconds, above 0 and up to {MAX_TIMEOUT_S}")),
    }
}
