//! Reads the entries of `mcpServers` from the settings, and leaves out a wrong one with a warning.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::Value;

use crate::extension::mcp::entry::ServerEntry;
use crate::plumbing::{sensitive, text, ui, variables};
use crate::settings::Settings;

const MAX_SERVERS: usize = 32;
const MAX_NAME_BYTES: usize = 32;

/// Of two entries with one name, the stronger layer's replaces the other whole.
pub fn parse(settings: &Settings) -> BTreeMap<String, ServerEntry> {
    let mut entries = BTreeMap::new();
    for setting in settings.all("mcpServers") {
        for (name, value) in setting.value.as_object().into_iter().flatten() {
            entries.remove(name);
            match parse_one(name, value, entries.len()) {
                Ok(mut entry) => {
                    entry.base = setting.base.clone();
                    entries.insert(name.clone(), entry);
                }
                Err(why) => ui::warn(&format!(
                    "{}: the MCP server `{name}` is left out: {why}",
                    setting.place
                )),
            }
        }
    }
    entries
}

fn parse_one(name: &str, value: &Value, others: usize) -> Result<ServerEntry, String> {
    // `__` ends a server's name in the name of a tool, so that a rule for one server fits no other.
    if !text::is_plain_name(name, MAX_NAME_BYTES) || name.contains("__") || name.ends_with('_') {
        return Err(format!(
            "its name must be up to {MAX_NAME_BYTES} letters and digits, which `-` or one `_` may join"
        ));
    }
    if others == MAX_SERVERS {
        return Err(format!("there may be at most {MAX_SERVERS}"));
    }
    if !value.is_object() {
        return Err("its entry must be an object, with a `command` or a `url`".into());
    }
    ServerEntry::deserialize(value).map_err(|error| error.to_string())
}

/// Adds the secrets that the entries hold, so that they are redacted like any others.
pub fn with_secrets(
    mut known: BTreeMap<String, String>,
    entries: &BTreeMap<String, ServerEntry>,
) -> BTreeMap<String, String> {
    for (server, entry) in entries {
        for (name, value) in variables::expand_values(&entry.env).unwrap_or_default() {
            if sensitive::is_secret_name(&name) {
                known.insert(format!("{name} of {server}"), value);
            }
        }
        for (name, value) in variables::expand_values(&entry.headers).unwrap_or_default() {
            if sensitive::is_secret_name(&name)
                || ["authorization", "cookie"].contains(&name.to_lowercase().as_str())
            {
                // Each line counts alone, and a token turns up without its `Bearer`.
                known.insert(format!("{name} secret of {server}"), value.replace([' ', ';'], "\n"));
            }
        }
    }
    known
}
