//! Notices a server that drops part of a long request without a word, as Ollama does.
//! Its count of the input tokens then stops growing, though the requests grow.

use std::sync::Once;

use harness_llm::Message;

use crate::agent::{Agent, window};
use crate::conversation::tell;
use crate::session::event::Event;
use crate::session::{projection, usage};

/// Windows come in multiples of this many tokens.
const UNIT: usize = 1024;
/// Few texts have more bytes to a token than this.
const MAX_BYTES_PER_TOKEN: usize = 6;
const REMEDY: &str = "give the server a larger window (for Ollama, OLLAMA_CONTEXT_LENGTH), and name it with --context-window";

/// A request's size, and what the server says that it read.
#[derive(Clone, Copy)]
struct Count {
    bytes: usize,
    tokens: usize,
}

/// Called after each reply.
pub fn check(agent: &Agent) {
    let Some(last) = counts(agent.events()).next() else { return };
    let is_too_few = |bytes: usize| bytes > last.tokens.saturating_mul(MAX_BYTES_PER_TOKEN);
    if last.tokens < UNIT || !is_too_few(last.bytes) || !is_too_few(bytes_without_reasoning(agent))
    {
        return;
    }
    let all: Vec<Count> = counts(agent.events()).collect();
    let has_stalled = all.get(1).is_some_and(|before| {
        let growth = last.bytes.saturating_sub(before.bytes);
        growth > 2 * UNIT && last.tokens.saturating_sub(before.tokens) < growth / 16
    });
    let is_full = last.tokens > UNIT && last.tokens % UNIT == 0;
    let (read, sent) = (last.tokens, last.bytes / usage::BYTES_PER_TOKEN);
    let problem = format!("the server read only {read} of about {sent} tokens");
    if is_full || (has_stalled && all.windows(2).any(is_counted_well)) {
        let most = all.iter().map(|count| count.tokens).max().unwrap_or(read);
        let tokens = if is_full { read } else { most.next_multiple_of(UNIT) };
        if tokens < agent.config().context_window {
            agent.limit_window(tokens);
            tell::warn(&format!("{problem}, so its window is taken as {tokens}; {REMEDY}"));
        }
    } else if has_stalled {
        // Only warn. The server may just count badly, and then a smaller window would do harm.
        static WARNING: Once = Once::new();
        WARNING.call_once(|| tell::warn(&format!("{problem}, it says; if that is so, {REMEDY}")));
    }
}

/// Newest first, and only as far back as each request extends the one before.
fn counts(events: &[Event]) -> impl Iterator<Item = Count> {
    let is_break = |event: &Event| {
        matches!(
            event,
            Event::ContextClear { .. }
                | Event::ContextBack { .. }
                | Event::RequestHeader(_)
                | Event::CompactionStart { .. }
                | Event::CompactionEnd { .. }
        )
    };
    let pairs = events.windows(2).rev().take_while(move |pair| !is_break(&pair[1]));
    pairs.filter_map(|pair| match pair {
        [Event::RequestStart { bytes }, Event::RequestUsage(usage)] => {
            Some(Count { bytes: *bytes, tokens: usage.input as usize })
        }
        _ => None,
    })
}

/// Whether the count grew in step with the request, from the second of these to the first.
fn is_counted_well(pair: &[Count]) -> bool {
    let rate = |count: Count| count.bytes as f64 / count.tokens as f64;
    let (later, earlier) = (pair[0], pair[1]);
    later.tokens > earlier.tokens && (0.8..1.2).contains(&(rate(later) / rate(earlier)))
}

/// Many servers leave old reasoning out of their count.
fn bytes_without_reasoning(agent: &Agent) -> usize {
    let mut messages = projection::derive_messages(agent.events());
    for message in &mut messages {
        if let Message::Assistant(said) = message {
            said.reasoning = None;
        }
    }
    window::measure(agent, &messages)
}
