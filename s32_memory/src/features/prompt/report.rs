//! The context, which is all that a request holds, and what it is spent on.

use crate::agent::Agent;
use crate::session::records::Header;
use crate::session::usage::BYTES_PER_TOKEN;
use crate::session::{latest, projection};

pub fn report(agent: &Agent) -> String {
    let header = agent.header();
    let messages = projection::derive_messages(agent.events());
    // Each part is what it adds to a real body, so the parts make up the whole.
    let bare = Header { tools: Vec::new(), ..header.clone() }.request(&[]).body().len();
    let with_tools = header.request(&[]).body().len();
    let whole = header.request(&messages).body().len();
    let parts = [
        ("system", bare),
        ("tool definitions", with_tools - bare),
        ("conversation", whole - with_tools),
    ];
    let mut report = format!("{:<18}{:>9}{:>21}\n", "context", "bytes", "tokens (estimated)");
    let mut total = 0;
    for (name, bytes) in parts {
        report += &row(name, bytes, bytes / BYTES_PER_TOKEN);
        total += bytes / BYTES_PER_TOKEN;
    }
    report += &row("total", whole, total);
    match latest::usage(agent.events()) {
        Some(usage) => {
            format!("{report}the provider counted {} input tokens in its last request", usage.input)
        }
        None => format!("{report}the provider has given no count"),
    }
}

fn row(name: &str, bytes: usize, tokens: usize) -> String {
    format!("{name:<18}{bytes:>9}{tokens:>21}\n")
}
