//! Reads a JSON file that a person wrote, naming the line of a mistake, and adds to it without disturbing the rest.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File};
use std::io;
use std::ops::Range;
use std::path::Path;

use serde_json::{Deserializer, Value, json};

use crate::os::disk;

const MAX_BYTES: usize = 256 << 10;

/// What a key's value must be.
#[derive(Clone, Copy)]
pub enum Kind {
    Switch,
    Number,
    Amount,
    Text,
    List,
    Object,
}

/// One key of the file's outermost object.
pub struct JsonEntry {
    pub key: String,
    pub value: Value,
    /// The file, and the key's line.
    pub place: String,
    /// Where in the text the value is.
    span: Range<usize>,
}

/// The exact text, or `None` if there is no such file.
pub fn read(path: &Path) -> Result<Option<String>, String> {
    let refuse = |why: &str| format!("{} cannot be read: {why}", path.display());
    // The look-up fails in the same way when a folder on the way is a file, or is closed to us.
    if fs::symlink_metadata(path).is_err() && !path.parent().is_some_and(Path::is_dir) {
        return Ok(None);
    }
    let Some(bytes) = disk::read(path).map_err(|error| refuse(&error.to_string()))? else {
        return Ok(None);
    };
    if bytes.len() > MAX_BYTES {
        return Err(refuse("it is over 256 KiB"));
    }
    String::from_utf8(bytes).map(Some).map_err(|_| refuse("save it as UTF-8"))
}

/// The file's values, with one entry for each item of a list.
/// Fails at a key that is not in `known`, or whose value is of another kind.
pub fn checked_values(
    path: &Path,
    text: &str,
    known: &[(&str, Kind)],
) -> Result<Vec<JsonEntry>, String> {
    let mut values = Vec::new();
    for entry in entries(path, text)? {
        check(&entry, known).map_err(|why| format!("{}: `{}` {why}", entry.place, entry.key))?;
        let JsonEntry { key, value, place, span } = entry;
        let items = match value {
            Value::Array(items) => items,
            single => vec![single],
        };
        for value in items {
            values.push(JsonEntry {
                key: key.clone(),
                value,
                place: place.clone(),
                span: span.clone(),
            });
        }
    }
    Ok(values)
}

fn check(entry: &JsonEntry, known: &[(&str, Kind)]) -> Result<(), String> {
    let Some((_, kind)) = known.iter().find(|(key, _)| *key == entry.key) else {
        let names: Vec<&str> = known.iter().map(|(key, _)| *key).collect();
        return Err(format!("is not a setting; there are {}", names.join(", ")));
    };
    let value = &entry.value;
    let is_text = |value: &Value| value.as_str().is_some_and(|text| !text.trim().is_empty());
    let (fits, expected) = match kind {
        Kind::Switch => (value.is_boolean(), "true or false"),
        Kind::Number => (matches!(value.as_u64(), Some(1..=0xFFFF_FFFF)), "a whole number above 0"),
        Kind::Amount => (value.as_f64().is_some_and(|amount| amount > 0.0), "a number above 0"),
        Kind::Text => (is_text(value), "a string that is not empty"),
        Kind::List => {
            (value.as_array().is_some_and(|items| items.iter().all(is_text)), "a list of strings")
        }
        Kind::Object => (value.is_object(), "an object"),
    };
    if fits { Ok(()) } else { Err(format!("takes {expected}")) }
}

/// In the file's order. An empty file has none.
fn entries(path: &Path, text: &str) -> Result<Vec<JsonEntry>, String> {
    let body = text.trim_start_matches('\u{feff}');
    if body.trim().is_empty() {
        return Ok(Vec::new());
    }
    let place = |line: usize| format!("{}:{line}", path.display());
    let whole: Value = serde_json::from_str(body)
        .map_err(|error| format!("{}: this is not JSON: {error}", place(error.line())))?;
    if !whole.is_object() {
        return Err(format!("{}: the file must hold one object, as in {{\"key\": 1}}", place(1)));
    }
    // The text is now known to be `{`, and then keys and values in turn.
    let mut position = text.find('{').unwrap_or_default() + 1;
    let mut entries: Vec<JsonEntry> = Vec::new();
    let (mut line, mut counted) = (1, 0);
    while let Some((Value::String(key), key_span)) = next_value(text, position)
        && let Some((value, span)) = next_value(text, key_span.end)
    {
        line += text[counted..key_span.start].matches('\n').count();
        counted = key_span.start;
        if entries.iter().any(|entry| entry.key == key) {
            return Err(format!("{}: `{key}` is given twice; keep one", place(line)));
        }
        if let Some((inner, at)) = repeated_key(text, span.start) {
            return Err(format!(
                "{}: `{inner}` is given twice; keep one",
                place(1 + text[..at].matches('\n').count())
            ));
        }
        position = span.end;
        entries.push(JsonEntry { key, value, place: place(line), span });
    }
    Ok(entries)
}

/// The first key that an object has twice, in the valid JSON value at `start`, and where it is.
fn repeated_key(text: &str, start: usize) -> Option<(String, usize)> {
    let is_object = text[start..].starts_with('{');
    if !is_object && !text[start..].starts_with('[') {
        return None;
    }
    let mut keys = BTreeSet::new();
    let mut position = start + 1;
    while let Some((first, mut span)) = next_value(text, position) {
        if is_object {
            if !keys.insert(as_text(&first)) {
                return Some((as_text(&first), span.start));
            }
            span = next_value(text, span.end)?.1;
        }
        if let Some(found) = repeated_key(text, span.start) {
            return Some(found);
        }
        position = span.end;
    }
    None
}

fn next_value(text: &str, position: usize) -> Option<(Value, Range<usize>)> {
    let rest = text[position..].trim_start_matches([' ', '\t', '\r', '\n', ':', ',']);
    let start = text.len() - rest.len();
    let mut values = Deserializer::from_str(rest).into_iter();
    let value = values.next()?.ok()?;
    Some((value, start..start + values.byte_offset()))
}

/// A string without its quotes, and anything else as JSON.
pub fn as_text(value: &Value) -> String {
    match value {
        Value::String(text) => text.clone(),
        other => other.to_string(),
    }
}

/// An object's entries, each [`as_text`]. Any other value has none.
pub fn as_texts(value: &Value) -> BTreeMap<String, String> {
    let entries = value.as_object().into_iter().flatten();
    entries.map(|(name, value)| (name.clone(), as_text(value))).collect()
}

/// Adds `item` to the list under `key`. Every other byte stays, and a failure changes nothing.
pub fn add_to_list(path: &Path, key: &str, item: &str) -> Result<(), String> {
    let refuse = |error: io::Error| format!("{} was not written: {error}", path.display());
    // Through a link, and not over it.
    let real = disk::resolve(path).map_err(refuse)?;
    let folder = real.parent().unwrap_or(&real);
    disk::create_private(folder).map_err(refuse)?;
    // Held to the end, so that two programs that add at once lose neither item.
    let lock = File::open(folder).map_err(refuse)?;
    let _ = lock.lock();
    let mut text = read(&real)?.unwrap_or_default();
    let entries = entries(path, &text)?;
    let newline = if text.contains("\r\n") { "\r\n" } else { "\n" };
    let (key_text, item) = (json!(key), json!(item));
    match (entries.iter().find(|entry| entry.key == key), entries.last()) {
        (Some(JsonEntry { value: Value::Array(items), span, .. }), _) => {
            if items.contains(&item) {
                return Ok(());
            }
            let end = text[..span.end - 1].trim_end().len();
            let inside = &text[span.start + 1..end];
            let indent = &inside[..inside.len() - inside.trim_start().len()];
            let separator = match (items.is_empty(), indent) {
                (true, _) => String::new(),
                (false, "") => ", ".into(),
                (false, indent) => format!(",{indent}"),
            };
            text.insert_str(end, &format!("{separator}{item}"));
        }
        (Some(entry), _) => return Err(format!("{}: `{key}` is not a list", entry.place)),
        (None, Some(last)) => {
            text.insert_str(last.span.end, &format!(",{newline}  {key_text}: [{item}]"))
        }
        (None, None) => text = format!("{{{newline}  {key_text}: [{item}]{newline}}}{newline}"),
    }
    if text.len() > MAX_BYTES {
        return Err(refuse(io::Error::other("it would be over 256 KiB")));
    }
    disk::write(&real, text.as_bytes()).map_err(refuse)
}
