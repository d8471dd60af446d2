//! What a turn or a session has used, summed from its events.

use harness_llm::Usage;

use crate::session::event::Event;

/// Only the server can count tokens. This is about right for English and code.
pub const BYTES_PER_TOKEN: usize = 4;

#[derive(Default)]
pub struct Total {
    /// `None` if the server gave no counts, which is not the same as zero.
    pub tokens: Option<Usage>,
    pub dollars: Option<f64>,
    /// How many counts came without a cost.
    unpriced: i64,
}

pub fn total(events: &[Event]) -> Total {
    let mut total = Total::default();
    for event in events {
        if let Event::RequestUsage(usage) | Event::SubagentEnd { usage: Some(usage), .. } = event {
            *total.tokens.get_or_insert_default() += *usage;
            total.unpriced += 1;
        }
        if let Event::RequestCost { dollars } | Event::SubagentEnd { dollars: Some(dollars), .. } =
            event
        {
            *total.dollars.get_or_insert_default() += dollars;
            total.unpriced -= 1;
        }
    }
    total
}

pub fn describe(events: &[Event]) -> String {
    let steps = events.iter().filter(|event| matches!(event, Event::StepStart {})).count();
    let mut text = if steps == 1 { "1 step".into() } else { format!("{steps} steps") };
    let total = total(events);
    let Some(usage) = total.tokens else { return text + ", tokens not reported" };
    text += &format!(", {} input tokens ({} cached)", usage.input, usage.cached);
    text += &format!(", {} output ({} reasoning)", usage.output, usage.reasoning);
    if let Some(dollars) = total.dollars {
        let caveat = if total.unpriced > 0 { "at least " } else { "" };
        text += &format!(", {caveat}${dollars:.4}");
    }
    text
}
