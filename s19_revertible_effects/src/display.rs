//! How the agent's work looks to the person.

use harness_llm::ToolCall;

use crate::agent::Agent;
use crate::approval::Decision;
use crate::bus::Notice;
use crate::event::Event;
use crate::scope::Scope;
use crate::{context, text, ui, usage};

const PREVIEW_LINES: usize = 6;
const PREVIEW_WIDTH: usize = 160;

pub fn install(scope: &mut Scope) -> Result<(), String> {
    scope.observe(20, Box::new(show))
}

fn show(agent: &Agent, notice: &Notice) {
    match notice {
        Notice::Logged(event) => live(agent, event),
        // A child's words are for its parent.
        Notice::Streamed(text) if agent.is_lead() => ui::print(text),
        _ => {}
    }
}

/// Shows an event as it happens. What was typed or streamed is on the screen already.
fn live(agent: &Agent, event: &Event) {
    match event {
        _ if !agent.is_lead() => child(agent.name(), event),
        Event::TurnEnd { reason } => {
            let turn = usage::last_turn(agent.session.events());
            let used = usage::describe(turn, agent.harness.options.prices);
            let percent = context::percent_used(agent);
            ui::coloured(ui::DIM, &format!("[{reason}: {used}, window {percent}% full]"));
        }
        _ => activity(event, !agent.harness.options.demo),
    }
}

fn activity(event: &Event, with_times: bool) {
    match event {
        Event::UserMessage { source, text } if source != "user" => {
            ui::coloured(ui::DIM, &format!("[{source}] {}", headline(text)));
        }
        Event::GoalVerify { command } => ui::coloured(ui::CYAN, &format!("* check: {command}")),
        Event::GoalCheck(check) => {
            // Test runners begin with the build, and give their verdict at the end.
            let mut lines: Vec<_> = check.output.lines().filter(|line| !line.is_empty()).collect();
            let last = lines.split_off(lines.len().saturating_sub(PREVIEW_LINES - 1)).join("\n");
            let shown = preview(format!("{last}\n[{}]", check.outcome).trim_start());
            ui::coloured(colour(check.exit_code != Some(0)), &shown);
        }
        Event::GoalStatus { status, reason } => ui::line(&format!("[goal {status}: {reason}]")),
        Event::CompactionStart { .. } => ui::coloured(ui::DIM, "[compacting]"),
        Event::CompactionSummary(summary) => {
            ui::coloured(
                ui::DIM,
                &format!("[a summary now stands for events 1 to {}]", summary.through),
            );
        }
        Event::ToolCall(tool_call) => ui::coloured(ui::CYAN, &call(tool_call)),
        Event::ToolResult { text, is_error, diff: change, duration_ms, .. } => {
            let took = duration_ms.filter(|_| with_times).map(|time| format!(" ({time} ms)"));
            ui::coloured(colour(*is_error), &(preview(text) + &took.unwrap_or_default()));
            diff(change);
        }
        _ => {}
    }
}

/// Of a child's work, only its calls, its failures and what it changes.
fn child(name: &str, event: &Event) {
    match event {
        Event::ToolCall(tool_call) => {
            ui::coloured(ui::CYAN, &format!("  {name} {}", call(tool_call)))
        }
        Event::ToolResult { text, is_error: true, .. } => {
            ui::coloured(ui::RED, &format!("  {name}   {}", headline(text)));
        }
        Event::ToolResult { diff: change, .. } => diff(change),
        _ => {}
    }
}

/// Shows an event of a stored log.
pub fn past(event: &Event) {
    match event {
        Event::UserMessage { source, text } if source == "user" => ui::line(&format!("> {text}")),
        Event::AssistantMessage(said) if !said.text.is_empty() => ui::line(&said.text),
        Event::PermissionDecision { decision: Decision { by, allowed, reason }, .. } => {
            let verdict = if *allowed { "allowed" } else { "denied" };
            ui::coloured(ui::DIM, &format!("  {verdict} by {by}: {reason}"));
        }
        _ => activity(event, false),
    }
}

fn call(call: &ToolCall) -> String {
    text::clip(&format!("* {} {}", call.name, call.arguments).replace('\n', " "), PREVIEW_WIDTH)
}

pub fn headline(text: &str) -> String {
    text::clip(text.trim().lines().next().unwrap_or_default(), 80)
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

fn colour(is_error: bool) -> u8 {
    if is_error { ui::RED } else { ui::DIM }
}

fn diff(diff: &str) {
    for line in diff.lines() {
        let colour = match line.chars().next() {
            Some('-') => ui::RED,
            Some('+') => ui::GREEN,
            _ => ui::DIM,
        };
        ui::coloured(colour, &format!("  {}", text::clip(line, PREVIEW_WIDTH)));
    }
}
