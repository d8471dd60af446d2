//! Reads `hooks` from the settings. What decides when or how a guard runs is obeyed, or stops the start.

use std::time::Duration;

use serde::Deserialize;
use serde_json::{Map, Value};

use crate::conversation::tell;
use crate::features::hooks::hook::{Hook, HookEvent};
use crate::features::hooks::matcher::Matcher;
use crate::os::error::Error;
use crate::os::text;
use crate::settings::{Setting, Settings};

const MAX_HOOKS: usize = 64;
const DEFAULT_TIMEOUT_S: f64 = 600.0;
const MAX_TIMEOUT_S: f64 = 86_400.0;
const EVENTS: [HookEvent; 5] = [
    HookEvent::SessionStart,
    HookEvent::UserPromptSubmit,
    HookEvent::PreToolUse,
    HookEvent::PostToolUse,
    HookEvent::Stop,
];
/// Events of other harnesses that guard no call and no prompt, so a run can do without them.
const IDLE_EVENTS: [&str; 8] = [
    "Notification",
    "PostCompact",
    "PostToolUseFailure",
    "PreCompact",
    "SessionEnd",
    "Setup",
    "SubagentStart",
    "SubagentStop",
];
const KEYS: [&str; 8] =
    ["type", "command", "args", "if", "shell", "timeout", "statusMessage", "description"];
const SHAPE: &str =
    r#"[{"matcher": "Bash", "hooks": [{"type": "command", "command": "./guard.sh"}]}]"#;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Group {
    matcher: Option<String>,
    hooks: Vec<Map<String, Value>>,
    #[serde(default, rename = "description")]
    _description: Value,
}

/// The layers add up, so that a project cannot take away a hook of the user's.
pub fn parse(settings: &Settings) -> Result<Vec<Hook>, Error> {
    let mut hooks = Vec::new();
    for setting in settings.all("hooks") {
        for (name, groups) in setting.value.as_object().into_iter().flatten() {
            let letters = name.replace(['_', '-', ' '], "");
            let is_named = |event: &HookEvent| format!("{event:?}").eq_ignore_ascii_case(&letters);
            let Some(event) = EVENTS.into_iter().find(is_named) else {
                let problem = format!("hooks for `{name}` never run; the events are {EVENTS:?}");
                if !IDLE_EVENTS.contains(&name.as_str()) {
                    return Err(setting.fault(&problem));
                }
                tell::warn(&format!("{}: {problem}", setting.place));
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
        for entry in group.hooks {
            if let Some(kind) = entry.get("type").filter(|kind| *kind != "command") {
                let problem = format!("a hook of type {kind} never runs; only a command does");
                if matches!(event, HookEvent::PreToolUse | HookEvent::UserPromptSubmit) {
                    return Err(problem);
                }
                tell::warn(&format!("{}: {problem}", setting.place));
                continue;
            }
            let command = command_line(&entry)?;
            check_keys(setting, &entry)?;
            let mut matchers = vec![matcher(group.matcher.as_deref().unwrap_or_default())?];
            if let Some(rule) = entry.get("if") {
                let is_about_a_call =
                    matches!(event, HookEvent::PreToolUse | HookEvent::PostToolUse);
                let rule = rule.as_str().filter(|_| is_about_a_call);
                matchers.push(matcher(
                    rule.ok_or("`if` takes a rule for a call, such as `Bash(git *)`")?,
                )?);
            }
            let timeout = timeout(entry.get("timeout"))?;
            let (origin, base) = (setting.origin, setting.base.clone());
            hooks.push(Hook { event, matchers, command, timeout, origin, base });
        }
    }
    Ok(hooks)
}

fn check_keys(setting: &Setting, entry: &Map<String, Value>) -> Result<(), String> {
    for (key, value) in entry {
        if key == "async" {
            tell::warn(&format!(
                "{}: `async` is ignored, so the hook is waited for",
                setting.place
            ));
        } else if key == "shell" && value != "bash" {
            return Err("the only `shell` is bash".into());
        } else if !KEYS.contains(&key.as_str()) {
            return Err(format!("`{key}` is not understood; a hook has {}", KEYS.join(", ")));
        }
    }
    Ok(())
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

fn matcher(text: &str) -> Result<Matcher, String> {
    Matcher::parse(text)
        .map_err(|why| format!("the matcher `{}` cannot be used: {why}", text::clip(text, 80)))
}

fn timeout(value: Option<&Value>) -> Result<Duration, String> {
    match value.map_or(Some(DEFAULT_TIMEOUT_S), Value::as_f64) {
        Some(seconds) if seconds > 0.0 && seconds <= MAX_TIMEOUT_S => {
            Ok(Duration::from_secs_f64(seconds))
        }
        _ => Err(format!("`timeout` takes a number of seconds, above 0 and up to {MAX_TIMEOUT_S}")),
    }
}
