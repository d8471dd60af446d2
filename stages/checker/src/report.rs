//! A failure as the learner sees it: what happened, what was sent, what was expected, what to read.

use serde_json::Value;

use crate::process::Process;
use crate::scene::Scene;
use crate::stages::{Check, Stage};

const MOST_LINES: usize = 16;
const MOST_COLUMNS: usize = 300;
/// Of each string in a message, so that the fields after a long `content` stay in view.
const MOST_CHARACTERS: usize = 100;

pub fn failure(stage: &Stage, check: &Check, expected: &str, scene: &mut Scene) -> String {
    let printed = scene.process.as_mut().map(Process::last_words).unwrap_or_default();
    let printed: Vec<String> = printed.lines().map(String::from).collect();
    let sent = scene.last_body.as_deref().map(body_lines).unwrap_or_default();
    let anchor = check.anchor();
    [
        format!("  FAILED  {}\n", check.section),
        block("What happened", &scene.story),
        block("The last request that the model was sent", &sent),
        block("The end of what your program printed", &printed),
        format!("Expected {}.\n", clipped(&printable(expected), 2 * MOST_COLUMNS)),
        format!("Read stages/{}#{anchor}, and for more, {}/README.md\n", stage.text, stage.chapter),
    ]
    .join("\n")
}

/// The first lines and the last, which are where a history goes wrong.
fn block(title: &str, lines: &[String]) -> String {
    if lines.is_empty() {
        return format!("{title}: nothing\n");
    }
    let hidden = MOST_LINES / 2..lines.len().saturating_sub(MOST_LINES / 2);
    let mut text = format!("{title}:\n");
    for (index, line) in lines.iter().enumerate() {
        if !hidden.contains(&index) {
            text += &format!("    {}\n", clipped(&printable(line), MOST_COLUMNS));
        } else if index == hidden.start {
            text += &format!("    (lines left out: {})\n", hidden.len());
        }
    }
    text
}

/// A line for each message and each other field. Of the tools, only the names.
fn body_lines(bytes: &[u8]) -> Vec<String> {
    let Ok(Value::Object(body)) = serde_json::from_slice(bytes) else {
        return String::from_utf8_lossy(bytes).lines().map(String::from).collect();
    };
    let mut lines = Vec::new();
    for (name, value) in &body {
        let items = value.as_array().map_or(&[][..], Vec::as_slice);
        let tools: Vec<&str> =
            items.iter().filter_map(|tool| tool["function"]["name"].as_str()).collect();
        if name == "messages" && !items.is_empty() {
            for (index, message) in items.iter().enumerate() {
                lines.push(format!("messages[{index}]: {}", shortened(message)));
            }
        } else if name == "tools" && tools.len() > 1 {
            lines.push(format!("tools, by name: {}", tools.join(", ")));
        } else {
            lines.push(format!("{name}: {}", shortened(value)));
        }
    }
    lines
}

fn shortened(value: &Value) -> Value {
    match value {
        Value::String(text) => clipped(text, MOST_CHARACTERS).into(),
        Value::Array(items) => items.iter().map(shortened).collect(),
        Value::Object(fields) => {
            fields.iter().map(|(name, field)| (name.clone(), shortened(field))).collect()
        }
        other => other.clone(),
    }
}

fn clipped(text: &str, most: usize) -> String {
    match text.char_indices().nth(most) {
        Some((end, _)) => format!("{}...", &text[..end]),
        None => text.into(),
    }
}

/// The program's bytes must not steer the terminal.
fn printable(text: &str) -> String {
    text.replace('\t', " ").replace(char::is_control, "\u{fffd}")
}
