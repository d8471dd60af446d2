//! Reads a JSON file that a person wrote, naming the line of a mistake, and adds to it without disturbing the rest.

use std::fs::{self, File};
use std::io;
use std::ops::Range;
use std::os::unix::fs::DirBuilderExt;
use std::path::Path;

use serde_json::{Deserializer, Value, json};

use crate::plumbing::disk;

const MAX_BYTES: usize = 256 << 10;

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

/// In the file's order. An empty file has none.
pub fn entries(path: &Path, text: &str) -> Result<Vec<JsonEntry>, String> {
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
        position = span.end;
        entries.push(JsonEntry { key, value, place: place(line), span });
    }
    Ok(entries)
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

/// Adds `item` to the list under `key`. Every other byte stays, and a failure changes nothing.
pub fn add_to_list(path: &Path, key: &str, item: &str) -> Result<(), String> {
    let refuse = |error: io::Error| format!("{} was not written: {error}", path.display());
    // Through a link, and not over it.
    let real = disk::resolve(path).map_err(refuse)?;
    let folder = real.parent().unwrap_or(&real);
    fs::DirBuilder::new().recursive(true).mode(0o700).create(folder).map_err(refuse)?;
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
