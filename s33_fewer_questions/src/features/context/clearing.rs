//! When to clear old results. Each clearing changes the request near its start, so the provider's
//! cache misses from there on. That is why we clear seldom, and much.

use harness_llm::Message;

use crate::agent::{Agent, window};
use crate::conversation::tell;
use crate::features::compaction::TRIGGER_PERCENT;
use crate::features::context::saving;
use crate::os::error::Error;
use crate::session::edits;
use crate::session::event::Event;

/// A clearing that left more than this would soon be followed by another, so a summary is better.
const TARGET_PERCENT: usize = 50;

#[derive(Clone, Copy, PartialEq)]
pub enum Clearing {
    WhenFull,
    /// Before every request. It sends the fewest tokens, and has the largest bill if there is a cache.
    Always,
    Never,
}

impl Clearing {
    /// Runs before each request, and before compaction looks at the window.
    pub fn apply(self, agent: &mut Agent) -> Result<(), Error> {
        let is_full = window::percent_used(agent) >= TRIGGER_PERCENT;
        if self == Clearing::Never || (self == Clearing::WhenFull && !is_full) {
            return Ok(());
        }
        let mut messages = Vec::clone(&agent.session().cache().messages);
        let keep = recent_results(&messages, window::share(agent));
        if self == Clearing::WhenFull && percent_after(agent, &messages, keep) >= TARGET_PERCENT {
            return Ok(());
        }
        let old = edits::clearable(&mut messages, keep);
        if old.is_empty() {
            return Ok(());
        }
        // Save first. A reference must never lead nowhere.
        for text in old {
            if let Err(why) = saving::save(agent.workspace(), text) {
                tell::warn(&format!("old results stay, since they cannot be saved: {why}"));
                return Ok(());
            }
        }
        agent.record(Event::ContextClear { keep })
    }
}

/// How many of the latest results stay: all that the model has not read, and as many more as fit in `room` bytes.
fn recent_results(messages: &[Message], room: usize) -> usize {
    let mut count = 0;
    let mut bytes = 0;
    let mut is_read = false;
    for message in messages.iter().rev() {
        match message {
            Message::Assistant(_) => is_read = true,
            Message::ToolResult { text, .. } => {
                bytes += text.len();
                if is_read && bytes > room {
                    break;
                }
                count += 1;
            }
            _ => {}
        }
    }
    count
}

/// How full a clearing would leave the window. It scales today's figure, which the server may have counted.
fn percent_after(agent: &Agent, messages: &[Message], keep: usize) -> usize {
    let mut cleared = messages.to_vec();
    edits::clear(&mut cleared, keep);
    window::percent_used(agent).saturating_mul(window::measure(agent, &cleared))
        / window::measure(agent, messages)
}
