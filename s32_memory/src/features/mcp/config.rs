//! Reads the entries of `mcpServers` from the settings, and leaves out a wrong one with a warning.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::Value;

use crate::conversation::tell;
use crate::features::mcp::dialects;
use crate::features::mcp::entry::ServerEntry;
use crate::settings::{Settings, variables};

const MAX_SERVERS: usize = 32;

/// Of two entries with one name, the stronger layer's replaces the other whole.
pub fn parse(settings: &Settings) -> BTreeMap<String, ServerEntry> {
    let mut entries = BTreeMap::new();
    for setting in settings.all("mcpServers") {
        for (name, value) in setting.value.as_object().into_iter().flatten() {
            entries.remove(name);
            match parse_one(name, value, entries.len()) {
                Ok(entry) if entry.is_off() => {}
                Ok(mut entry) => {
                    entry.base = setting.base.clone();
                    entries.insert(name.clone(), entry);
                }
                Err(why) => tell::warn(&format!(
                    "{}: the MCP server `{name}` is left out: {why}",
                    setting.place
                )),
            }
        }
    }
    entries
}

fn parse_one(name: &str, value: &Value, others: usize) -> Result<ServerEntry, String> {
    if others == MAX_SERVERS {
        return Err(format!("there may be at most {MAX_SERVERS}"));
    }
    let entry =
        value.as_object().ok_or("its entry must be an object, with a `command` or a `url`")?;
    let (entry, ignored) = dialects::translate(entry)?;
    if let Some(key) = ignored.first()
        && entry["command"].is_null()
        && entry["url"].is_null()
    {
        return Err(format!("it has `{key}`, but no `command` or `url`"));
    }
    if !ignored.is_empty() {
        tell::note(&format!("the MCP server `{name}` goes without its `{}`", ignored.join("`, `")));
    }
    ServerEntry::deserialize(entry).map_err(|error| error.to_string())
}

/// All that the entries hold, so that any secret in it can be redacted.
pub fn values(entries: &BTreeMap<String, ServerEntry>) -> BTreeMap<String, String> {
    let mut known = BTreeMap::new();
    for (server, entry) in entries {
        let mut add =
            |name: &str, value: String| known.insert(format!("{name} of {server}"), value);
        for (name, value) in variables::expand_values(&entry.env).unwrap_or_default() {
            add(&name, value);
        }
        for (name, value) in variables::expand_values(&entry.headers).unwrap_or_default() {
            // Each line counts alone, and a token turns up without its `Bearer`.
            add(&name, value.replace([' ', ';'], "\n"));
        }
        add("url", variables::expand(entry.url.as_deref().unwrap_or_default()).unwrap_or_default());
        let arguments = variables::expand_each(&entry.args).unwrap_or_default();
        for (position, argument) in arguments.iter().enumerate() {
            // As in `--api-key VALUE`, where the flag is the value's name.
            let flag = arguments[..position]
                .last()
                .filter(|flag| flag.starts_with("--") && !flag.contains('='));
            add(&format!("{} {position}", flag.map_or("argument", |flag| flag)), argument.clone());
        }
    }
    known
}
