//! How the agent's work looks to the person.

use std::time::Duration;

use harness_llm::ToolCall;

use crate::agent::{Agent, window};
use crate::os::text;
use crate::os::ui::{self, Colour};
use crate::session::event::Event;
use crate::session::records::{Source, Summary};
use crate::session::{latest, usage};

/// A child's words are for its parent.
pub fn streamed(agent: &Agent, text: &str) {
    if agent.is_lead() {
        ui::print(text);
    }
}

/// Shows an event as it happens.
pub fn live(agent: &Agent, event: &Event) {
    if !agent.is_lead() {
        child_work(agent.name(), event);
    } else if let Event::TurnEnd { reason } = event {
        let used = usage::describe(latest::turn(agent.events()));
        let used = format!("{used}, window {}% full", window::percent_used(agent));
        ui::coloured(Colour::Dim, &format!("[{reason}: {used}]"));
    } else {
        if let Some(call) = parted_call(agent, event) {
            ui::coloured(Colour::Dim, &format!("  from {}", &one_line(call)["* ".len()..]));
        }
        work(event);
    }
}

/// The call of a result that has just been logged, if other calls or results stand between the two.
pub fn parted_call<'a>(agent: &'a Agent, event: &Event) -> Option<&'a ToolCall> {
    let Event::ToolResult { call_id, .. } = event else { return None };
    let (_, earlier) = agent.events().split_last()?;
    let (position, call) = latest::call_with_id(earlier, call_id)?;
    let is_other = |event: &Event| matches!(event, Event::ToolCall(_) | Event::ToolResult { .. });
    earlier[position + 1..].iter().any(is_other).then_some(call)
}

/// Leaves out what was typed or streamed, which is on the screen already.
pub fn work(event: &Event) {
    match event {
        Event::ToolCall(tool_call) => call(tool_call),
        Event::ToolResult { text, is_error, diff, duration_ms, .. } => {
            result(text, *is_error, duration_ms.map(Duration::from_millis));
            ui::diff(diff);
        }
        Event::UserMessage { source, text } if *source != Source::User => {
            ui::coloured(Colour::Dim, &format!("[{source}] {}", text::headline(text)));
        }
        Event::CompactionStart { .. } => ui::coloured(Colour::Dim, "[compacting]"),
        Event::CompactionSummary(Summary { through, .. }) => {
            ui::coloured(Colour::Dim, &format!("[a summary now stands for events 1 to {through}]"));
        }
        Event::ContextClear { keep } => {
            ui::coloured(Colour::Dim, &format!("[old results were cleared; the last {keep} stay]"));
        }
        Event::GoalVerify { command } => ui::coloured(Colour::Cyan, &format!("* check: {command}")),
        Event::GoalCheck(check) => {
            // Test runners begin with the build, and give their verdict at the end.
            let end = text::last_lines(&check.output, text::PREVIEW_LINES - 1);
            result(format!("{end}\n[{}]", check.outcome).trim_start(), !check.passed(), None);
        }
        Event::GoalStatus { status, reason } => ui::line(&format!("[goal {status}: {reason}]")),
        _ => {}
    }
}

/// Of a child's work, only its calls, its failures and what it changes.
fn child_work(name: &str, event: &Event) {
    match event {
        Event::ToolCall(call) => {
            ui::coloured(Colour::Cyan, &format!("  {name} {}", one_line(call)))
        }
        Event::ToolResult { text, is_error: true, .. } => {
            ui::coloured(Colour::Red, &format!("  {name}   {}", text::headline(text)));
        }
        Event::ToolResult { diff, .. } => ui::diff(diff),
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
