//! Reads JSON that a person wrote, comments and all, naming the line of a mistake, and adds to it without disturbing the rest.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File};
use std::io;
use std::path::Path;

use jsonc_parser::common::Ranged;
use jsonc_parser::{CollectOptions, ParseOptions, ast};
use serde_json::{Value, json};

use crate::os::{disk, text};

const MAX_BYTES: usize = 256 << 10;
/// What editors allow in such a file, and no more.
const SYNTAX: ParseOptions = ParseOptions {
    allow_comments: true,
    allow_trailing_commas: true,
    allow_loose_object_property_names: false,
    allow_missing_commas: false,
    allow_single_quoted_strings: false,
    allow_hexadecimal_numbers: false,
    allow_unary_plus_numbers: false,
    allow_bare_decimal_point_numbers: false,
    allow_non_finite_numbers: false,
    allow_extended_string_escapes: false,
};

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

/// The file's values, or only those of `only_key`, with one entry for each item of a list.
/// Fails at a key that is not in `known`, or whose value is of another kind.
pub fn checked_values(
    path: &Path,
    text: &str,
    known: &[(&str, Kind)],
    only_key: Option<&str>,
) -> Result<Vec<JsonEntry>, String> {
    let mut values = Vec::new();
    let mut entries = entries(path, text)?;
    if let Some(key) = only_key {
        entries = those_for(key, entries)?;
    }

    /// Other programs write `mcpServers` as `mcp_servers` too, or as only its last word.
    fn those_for(key: &str, mut entries: Vec<JsonEntry>) -> Result<Vec<JsonEntry>, String> {
        let last_word = &key[key.rfind(char::is_uppercase).unwrap_or(0)..];
        let means_key = |entry: &JsonEntry| {
            [key, last_word]
                .iter()
                .any(|ours| entry.key.replace(['_', '-'], "").eq_ignore_ascii_case(ours))
        };
        if let Some(stray) = entries.iter().find(|entry| entry.value.is_object())
            && !entries.iter().any(means_key)
        {
            return Err(format!(
                "{}: `{}` is not read; the file must have `{key}`",
                stray.place, stray.key
            ));
        }
        entries.retain(means_key);
        for entry in &mut entries {
            entry.key = key.into();
        }
        Ok(entries)
    }
    for entry in entries {
        check(&entry, known).map_err(|why| format!("{}: `{}` {why}", entry.place, entry.key))?;
        let JsonEntry { key, value, place } = entry;
        let items = match value {
            Value::Array(items) => items,
            single => vec![single],
        };
        for value in items {
            values.push(JsonEntry { key: key.clone(), value, place: place.clone() });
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
    let text = without_mark(text);
    let mut entries = Vec::new();
    for field in parse(path, &text)?.map(|object| object.properties).unwrap_or_default() {
        let place = place(path, &text, field.start());
        entries.push(JsonEntry { key: field.name.into_string(), value: field.value.into(), place });
    }
    Ok(entries)
}

/// Blanks a byte-order mark, so that every position stays what it is in the file.
fn without_mark(text: &str) -> String {
    text.strip_prefix('\u{feff}').map_or(text.into(), |rest| format!("   {rest}"))
}

fn place(path: &Path, text: &str, position: usize) -> String {
    format!("{}:{}", path.display(), text::head(text, position).matches('\n').count() + 1)
}

fn parse<'a>(path: &Path, text: &'a str) -> Result<Option<ast::Object<'a>>, String> {
    let refuse = |position, why: &str| Err(format!("{}: {why}", place(path, text, position)));
    let value = match jsonc_parser::parse_to_ast(text, &CollectOptions::default(), &SYNTAX) {
        Ok(parsed) => parsed.value,
        Err(error) => return refuse(error.range().start, &format!("this is not JSON: {error}")),
    };
    if let Some(key) = value.as_ref().and_then(repeated_key) {
        return refuse(key.start(), &format!("`{}` is given twice; keep one", key.as_str()));
    }
    match value {
        None => Ok(None),
        Some(ast::Value::Object(object)) => Ok(Some(object)),
        Some(_) => refuse(0, "the file must hold one object, as in {\"key\": 1}"),
    }
}

/// The first key that any object in `value` has twice.
fn repeated_key<'a>(value: &'a ast::Value) -> Option<&'a ast::ObjectPropName<'a>> {
    if let Some(array) = value.as_array() {
        return array.elements.iter().find_map(repeated_key);
    }
    let fields = &value.as_object()?.properties;
    let mut seen = BTreeSet::new();
    let repeated = fields.iter().map(|field| &field.name).find(|name| !seen.insert(name.as_str()));
    repeated.or_else(|| fields.iter().find_map(|field| repeated_key(&field.value)))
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
    let Some((position, addition)) = addition(path, &without_mark(&text), key, item)? else {
        return Ok(());
    };
    text.insert_str(position, &addition);
    if text.len() > MAX_BYTES {
        return Err(refuse(io::Error::other("it would be over 256 KiB")));
    }
    disk::write(&real, text.as_bytes()).map_err(refuse)
}

/// What to insert where, or `None` if the list has the item already.
fn addition(
    path: &Path,
    text: &str,
    key: &str,
    item: &str,
) -> Result<Option<(usize, String)>, String> {
    let newline = if text.contains("\r\n") { "\r\n" } else { "\n" };
    let field = format!("{newline}  {}: [{}]", json!(key), json!(item));
    let Some(object) = parse(path, text)? else {
        // The file may end in a comment, which would swallow the brace.
        let start = if text.trim().is_empty() { "" } else { newline };
        return Ok(Some((text.len(), format!("{start}{{{field}{newline}}}{newline}"))));
    };
    let Some(known) = object.get(key) else {
        return Ok(Some(match object.properties.last() {
            Some(last) => (last.end(), format!(",{field}")),
            None => (object.start() + 1, format!("{field}{newline}")),
        }));
    };
    let Some(list) = known.value.as_array() else {
        return Err(format!("{}: `{key}` is not a list", place(path, text, known.start())));
    };
    if list.elements.iter().filter_map(ast::Value::as_string_lit).any(|other| other.value == item) {
        return Ok(None);
    }
    let Some(last) = list.elements.last() else {
        return Ok(Some((list.start() + 1, json!(item).to_string())));
    };
    // It goes on a line of its own if the last item has one.
    let before = &text[list.start()..last.start()];
    let gap = match before.rsplit_once('\n') {
        Some((_, indent)) if indent.trim().is_empty() => format!("{newline}{indent}"),
        _ => " ".into(),
    };
    Ok(Some((last.end(), format!(",{gap}{}", json!(item)))))
}
