//! How the agent's work looks to the person.

use harness_llm::ToolCall;

use crate::{text, ui};

const PREVIEW_LINES: usize = 6;
const PREVIEW_WIDTH: usize = 160;

pub fn call(call: &ToolCall) -> String {
    text::clip(&format!("* {} {}", call.name, call.arguments).replace('\n', " "), PREVIEW_WIDTH)
}

/// The first lines and the last, which is where a command's exit code is.
pub fn preview(text: &str) -> String {
    let mut lines: Vec<String> = text.lines().map(|line| text::clip(line, PREVIEW_WIDTH)).collect();
    if lines.len() > PREVIEW_LINES {
        let middle = PREVIEW_LINES - 2..lines.len() - 1;
        lines.splice(middle.clone(), [format!("({} more lines)", middle.len())]);
    }
    format!("  {}", lines.join("\n  "))
}

pub fn colour(is_error: bool) -> u8 {
    if is_error { ui::RED } else { ui::DIM }
}

pub fn diff(diff: &str) {
    for line in diff.lines() {
        let colour = match line.chars().next() {
            Some('-') => ui::RED,
            Some('+') => ui::GREEN,
            _ => ui::DIM,
        };
        ui::coloured(colour, &format!("  {}", text::clip(line, PREVIEW_WIDTH)));
    }
}
