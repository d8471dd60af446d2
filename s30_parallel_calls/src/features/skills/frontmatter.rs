//! Reads the `key: value` block at the top of a Markdown file.
//!
//! It looks like YAML, but people write things there that a YAML parser would
//! refuse, such as `description: Use when: testing`. This reads what they meant.

use std::collections::BTreeMap;
use std::iter;

pub struct Document<'a> {
    fields: BTreeMap<&'a str, String>,
    pub body: String,
}

impl Document<'_> {
    /// An empty field counts as a missing one.
    pub fn field(&self, key: &str) -> Option<&str> {
        self.fields.get(key).map(String::as_str).filter(|value| !value.is_empty())
    }

    pub fn is_true(&self, key: &str) -> bool {
        let value = self.field(key).unwrap_or_default().to_lowercase();
        ["true", "yes", "on"].contains(&value.as_str())
    }
}

pub fn parse(text: &str) -> Result<Document<'_>, &'static str> {
    let lines: Vec<&str> = text.lines().collect();
    let is_fence = |line: &&str| line.trim_end() == "---";
    if !lines.first().is_some_and(is_fence) {
        return Err("it does not start with a `---` line");
    }
    let end = 1 + lines[1..].iter().position(is_fence).ok_or("its second `---` line is missing")?;
    let continues = |_: &&str, next: &&str| next.is_empty() || next.starts_with([' ', '\t']);
    let mut fields = BTreeMap::new();
    for entry in lines[1..end].chunk_by(continues) {
        if let Some((key, first)) = entry[0].split_once(':') {
            fields.insert(key.trim_end(), value(first.trim(), &entry[1..]));
        }
    }
    Ok(Document { fields, body: lines[end + 1..].join("\n").trim().into() })
}

/// Every form of value comes out as one line, which is all that a catalog needs.
fn value(first: &str, more: &[&str]) -> String {
    let marker = first.split(" #").next().unwrap_or_default().trim_end();
    let is_block = marker.len() <= 3 && marker.starts_with(['>', '|']);
    let lines = iter::once(if is_block { "" } else { first }).chain(more.iter().copied());
    let text = lines.flat_map(str::split_whitespace).collect::<Vec<_>>().join(" ");
    let bare = text.split(" #").next().unwrap_or_default();
    match (inside(&text, '"'), inside(&text, '\'')) {
        _ if is_block => text,
        (Some(quoted), _) => quoted.replace("\\\"", "\"").replace("\\n", " "),
        (_, Some(quoted)) => quoted.replace("''", "'"),
        // After one word, `#` starts a comment. In a sentence it is more likely part of it.
        _ if !bare.contains(' ') => bare.into(),
        _ => text,
    }
}

/// What stands between two quotes, the second of which ends `text` or comes before a comment.
fn inside(text: &str, quote: char) -> Option<&str> {
    let mut ends = iter::once(text.len()).chain(text.match_indices(" #").map(|(end, _)| end));
    ends.find_map(|end| text[..end].strip_prefix(quote)?.strip_suffix(quote))
}
