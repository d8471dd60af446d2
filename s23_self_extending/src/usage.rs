//! What a turn or a session has used, summed from its events.

use harness_llm::{Prices, Usage};

use crate::event::Event;

/// The events of the latest turn.
pub fn last_turn(events: &[Event]) -> &[Event] {
    let start = events.iter().rposition(|event| matches!(event, Event::TurnStart {}));
    &events[start.unwrap_or(0)..]
}

/// `None` if the server gave no counts, which is not the same as zero.
pub fn total(events: &[Event]) -> Option<Usage> {
    let mut total = None;
    for event in events {
        if let Event::RequestUsage(usage) | Event::SubagentEnd { usage: Some(usage), .. } = event {
            *total.get_or_insert(Usage::default()) += *usage;
        }
    }
    total
}

pub fn describe(events: &[Event], prices: Option<Prices>) -> String {
    let steps = events.iter().filter(|event| matches!(event, Event::StepStart {})).count();
    let steps = if steps == 1 { "1 step".into() } else { format!("{steps} steps") };
    let Some(usage) = total(events) else { return format!("{steps}, tokens not reported") };
    let Usage { input, cached, output, reasoning } = usage;
    let cost = prices.map(|prices| format!(", ${:.4}", prices.cost(&usage))).unwrap_or_default();
    format!(
        "{steps}, {input} input tokens ({cached} cached), {output} output ({reasoning} reasoning){cost}"
    )
}
