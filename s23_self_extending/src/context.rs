//! What the context, which is all that a request holds, is spent on.

use harness_llm::{ErrorKind, Request, Usage};

use crate::agent::Agent;
use crate::event::{Event, Header};
use crate::projection;

/// Only the provider can count tokens. This is about right for English and code.
pub const BYTES_PER_TOKEN: usize = 4;

pub fn report(agent: &Agent) -> String {
    let Header { model, system, tools } = agent.header();
    let messages = projection::derive_messages(agent.session.events());
    // Each part is what it adds to a real body, so the parts make up the whole.
    let bare = Request::new(&model, &system, &[], &[]).body().len();
    let with_tools = Request::new(&model, &system, &tools, &[]).body().len();
    let whole = Request::new(&model, &system, &tools, &messages).body().len();
    let parts = [
        ("system", bare),
        ("tool definitions", with_tools - bare),
        ("conversation", whole - with_tools),
    ];
    let row =
        |name: &str, bytes: usize, tokens: usize| format!("{name:<18}{bytes:>9}{tokens:>21}\n");
    let mut report = format!("{:<18}{:>9}{:>21}\n", "context", "bytes", "tokens (estimated)");
    let mut total = 0;
    for (name, bytes) in parts {
        report += &row(name, bytes, bytes / BYTES_PER_TOKEN);
        total += bytes / BYTES_PER_TOKEN;
    }
    report += &row("total", whole, total);
    match last_usage(agent.session.events()) {
        Some(usage) => {
            report
                + &format!("the provider counted {} input tokens in its last request", usage.input)
        }
        None => report + "the provider has given no count",
    }
}

fn last_usage(events: &[Event]) -> Option<&Usage> {
    events.iter().rev().find_map(|event| match event {
        Event::RequestUsage(usage) => Some(usage),
        _ => None,
    })
}

/// How much of the window the next request would fill.
pub fn percent_used(agent: &Agent) -> usize {
    let events = agent.session.events();
    let tokens = tokens_from_last_request(events).unwrap_or_else(|| {
        agent.header().request(&projection::derive_messages(events)).body().len() / BYTES_PER_TOKEN
    });
    tokens.saturating_mul(100) / agent.harness.options.context_window
}

/// The provider's count for the last request, if it gave one, and an estimate for what came after.
fn tokens_from_last_request(events: &[Event]) -> Option<usize> {
    // A summary's request has no assistant message after it, and says nothing of the history's size.
    let (mut added, mut answered) = (0, false);
    for event in events.iter().rev() {
        match event {
            Event::CompactionSummary(_) => break,
            Event::AssistantMessage(_) => answered = true,
            Event::RequestUsage(usage) if answered && usage.input > 0 => {
                return Some((usage.input as usize).saturating_add(added / BYTES_PER_TOKEN));
            }
            Event::RequestStart { bytes } if answered => {
                return Some(bytes.saturating_add(added) / BYTES_PER_TOKEN);
            }
            _ => {}
        }
        added += weight(event);
    }
    None
}

/// About how many bytes an event adds to a request.
pub fn weight(event: &Event) -> usize {
    const FRAME: usize = 70;
    match event {
        Event::UserMessage { text, .. } | Event::ToolResult { text, .. } => FRAME + text.len(),
        Event::AssistantMessage(said) => {
            FRAME
                + said.text.len()
                + said.calls.iter().map(|call| FRAME + call.arguments.len()).sum::<usize>()
        }
        _ => 0,
    }
}

/// Refuses a request here, since some servers would drop its start without a word.
pub fn check_fits(request: &Request, window: usize) -> Result<(), harness_llm::Error> {
    let tokens = request.body().len() / BYTES_PER_TOKEN;
    if tokens <= window {
        return Ok(());
    }
    let cause = format!("a request of about {tokens} tokens does not fit a window of {window}");
    Err(harness_llm::Error::new(ErrorKind::Overflow, cause, "send less, or raise --context-window"))
}
