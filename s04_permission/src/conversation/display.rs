//! How the agent's work looks to the person.

use std::time::Duration;

use harness_llm::ToolCall;

use crate::os::text;
use crate::os::ui::{self, Colour};

pub fn call(call: &ToolCall) {
    ui::coloured(Colour::Cyan, &one_line(call));
}

fn one_line(call: &ToolCall) -> String {
    let line = format!("* {} {}", call.name, call.arguments);
    text::clip(&line.replace('\n', " "), text::PREVIEW_WIDTH)
}

/// The model is not told the time: it would make equal runs send different requests.
pub fn result(text: &str, is_error: bool, took: Option<Duration>) {
    let colour = if is_error { Colour::Red } else { Colour::Dim };
    ui::coloured(colour, &(text::preview(text) + &ui::timing(took)));
}
