//! What a turn or a session has used, summed from its events.

use harness_llm::{Prices, Usage};

use crate::session::event::Event;

/// Only the server can count tokens. This is about right for English and code.
pub const BYTES_PER_TOKEN: usize = 4;

/// `None` if the server gave no counts, which is not the same as zero.
pub fn total(events: &[Event]) -> Option<Usage> {
    let mut total = None;
    for event in events {
        if let Event::RequestUsage(usage) | Event::SubagentEnd { usage: Some(usage), .. } = event {
            let mut sum: Usage = total.unwrap_or_default();
            sum += *usage;
            total = Some(sum);
        }
    }
    total
}

pub fn describe(events: &[Event], prices: Option<Prices>) -> String {
    let steps = events.iter().filter(|event| matches!(event, Event::StepStart {})).count();
    let mut text = if steps == 1 { "1 step".into() } else { format!("{steps} steps") };
    let Some(usage) = total(events) else { return text + ", tokens not reported" };
    text += &format!(", {} input tokens ({} cached)", usage.input, usage.cached);
    text += &format!(", {} output ({} reasoning)", usage.output, usage.reasoning);
    if let Some(prices) = prices {
        text += &format!(", ${:.4}", prices.cost(&usage));
    }
    text
}
