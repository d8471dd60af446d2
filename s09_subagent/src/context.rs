//! What the context, which is all that a request holds, is spent on.

use harness_llm::{Request, Usage};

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
