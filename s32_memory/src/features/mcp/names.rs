//! Gives every server and tool a name of its own that the models' APIs take, and the same one on every run.

use std::collections::BTreeMap;

use crate::os::{fingerprint, text};

const MAX_TOOL_BYTES: usize = 64;
/// This leaves room in a tool's name for `mcp__`, `__` and a hash.
const MAX_SERVER_BYTES: usize = 48;

/// `mcp__NAME` for each. It has no second `__`, so that a rule for one server fits no other.
pub fn of_servers(names: &[&str]) -> BTreeMap<String, String> {
    let legal = |name: &str| {
        let plain = underscored(name);
        let parts: Vec<&str> = plain.split('_').filter(|part| !part.is_empty()).collect();
        let start = if name.starts_with('_') { "_" } else { "" };
        text::head(&format!("{start}{}", parts.join("_")), MAX_SERVER_BYTES)
            .trim_end_matches('_')
            .into()
    };
    let unique = unique(names, legal, MAX_SERVER_BYTES);
    unique.into_iter().map(|(name, legal)| (name, format!("mcp__{legal}"))).collect()
}

pub fn of_tools(prefix: &str, names: &[&str]) -> BTreeMap<String, String> {
    let unique = unique(names, underscored, MAX_TOOL_BYTES - prefix.len() - "__".len());
    unique.into_iter().map(|(name, legal)| (name, format!("{prefix}__{legal}"))).collect()
}

fn underscored(name: &str) -> String {
    name.replace(|c: char| !c.is_ascii_alphanumeric() && c != '-', "_")
}

/// A name that is legal stays as it is. Another gets a hash too, if its legal form would not tell it apart.
fn unique(names: &[&str], legal: fn(&str) -> String, max_bytes: usize) -> BTreeMap<String, String> {
    let short: Vec<String> =
        names.iter().map(|name| text::head(&legal(name), max_bytes).into()).collect();
    let mut unique = BTreeMap::new();
    for (name, plain) in names.iter().zip(&short) {
        let is_alone = short.iter().filter(|other| *other == plain).count() == 1;
        let is_clear = plain.contains(|c: char| c != '_') && (name == plain || is_alone);
        let hash = format!("{:08x}", fingerprint::of(name.as_bytes()) as u32);
        let start = text::head(plain, max_bytes - hash.len() - 1).trim_matches('_');
        let hashed = format!("{start}-{hash}").trim_start_matches('-').into();
        unique.insert(name.to_string(), if is_clear { plain.clone() } else { hashed });
    }
    unique
}
