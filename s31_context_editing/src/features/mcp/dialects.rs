//! Puts a server's entry that was written for another client into our words.
//! A key that might hold the server back is obeyed or refused, and never ignored.

use serde_json::{Map, Value, json};

use crate::settings::json_file;

/// Each of our keys, and the other words for it, in lower case and without `_` or `-`.
const KEYS: [(&str, &[&str]); 14] = [
    ("type", &["transport", "transporttype"]),
    ("command", &[]),
    ("args", &["arg", "arguments"]),
    ("env", &["envs", "environment"]),
    ("cwd", &["workingdirectory"]),
    ("url", &["httpurl", "serverurl", "baseurl"]),
    ("headers", &["header", "httpheaders"]),
    ("handshake", &[]),
    ("timeout", &[]),
    ("startTimeout", &[]),
    ("disabled", &[]),
    ("enabled", &["isactive"]),
    ("includeTools", &["enabledtools", "allowedtools", "tools"]),
    ("excludeTools", &["disabledtools"]),
];
/// These describe a server, or would spare it a question that we ask anyway.
const HARMLESS: [&str; 8] =
    ["name", "title", "description", "comment", "version", "autoapprove", "alwaysallow", "trust"];
/// An unknown key with one of these in it may be meant to hold the server back.
const RESTRICTING: [&str; 18] = [
    "allow", "approv", "block", "confirm", "deny", "denied", "able", "clude", "env", "filter",
    "limit", "only", "permi", "polic", "restrict", "root", "sandbox", "tool",
];

/// Also gives the keys that were not understood, and are ignored.
pub fn translate(entry: &Map<String, Value>) -> Result<(Value, Vec<String>), String> {
    let (mut ours, mut ignored) = (Map::new(), Vec::new());
    for (key, value) in entry.iter().filter(|(_, value)| !value.is_null()) {
        let plain = key.to_lowercase().replace(['_', '-'], "");
        let known = KEYS.iter().find(|(name, others)| {
            name.to_lowercase() == plain || others.contains(&plain.as_str())
        });
        if let Some((name, _)) = known {
            if ours.insert(name.to_string(), value.clone()).is_some() {
                return Err(format!("it gives `{name}` twice, once as `{key}`; keep one"));
            }
        } else if HARMLESS.contains(&plain.as_str()) {
            continue;
        } else if RESTRICTING.iter().any(|stem| plain.contains(stem)) {
            return Err(format!(
                "we cannot obey `{key}`, which may be meant to hold it back; remove that key"
            ));
        } else {
            ignored.push(key.clone());
        }
    }
    if let Some(values) = ours.get_mut("env").filter(|values| values.is_object()) {
        *values = json!(json_file::as_texts(values));
    }
    // Some clients write the program and its arguments as one list.
    if let (Some(Value::Array(words)), None) = (ours.get("command").cloned(), ours.get("args"))
        && let Some((program, arguments)) = words.split_first()
    {
        ours.insert("command".into(), program.clone());
        ours.insert("args".into(), arguments.into());
    }
    Ok((ours.into(), ignored))
}

pub fn has_a_command(entry: &Value) -> bool {
    let translated = entry.as_object().and_then(|entry| translate(entry).ok());
    translated.is_some_and(|(entry, _)| entry.get("command").is_some())
}
