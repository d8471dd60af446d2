//! How the agent's work looks to the person.

use std::time::Duration;

use harness_llm::ToolCall;

use crate::agent::Agent;
use crate::os::text;
use crate::os::ui::{self, Colour};
use crate::session::event::Event;
use crate::session::{latest, usage};

/// Shows an event as it happens.
pub fn live(agent: &Agent, event: &Event) {
    if let Event::TurnEnd { reason } = event {
        let used = usage::describe(latest::turn(agent.events()));
        ui::coloured(Colour::Dim, &format!("[{reason}: {used}]"));
    } else {
        work(event);
    }
}

/// Leaves out what was typed or streamed, which is on the screen already.
pub fn work(event: &Event) {
    match event {
        Event::ToolCall(tool_call) => call(tool_call),
        Event::ToolResult { text, is_error, diff, duration_ms, .. } => {
            result(text, *is_error, duration_ms.map(Duration::from_millis));
            ui::diff(diff);
        }
        _ => {}
    }
}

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
