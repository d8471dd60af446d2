//! Asks the model for a summary, in a request that is logged like any other.

use harness_llm::{ErrorKind, Message, Stop};

use crate::agent::{Agent, window};
use crate::os::error::Error;
use crate::os::text;
use crate::session::event::Event;
use crate::session::records::Header;
use crate::tool::output;

const SYSTEM: &str = "You summarise a coding agent's conversation, so that it can go on from your \
    summary alone. Keep what was asked, the decisions and their reasons, open questions, the \
    files that changed, and what was verified and how. Absorb any earlier summary. Be brief.";
pub const PREFACE: &str = "A summary of the conversation so far, in place of its messages:";
const ATTEMPTS: u32 = 4;
const MIN_PIECE_BYTES: usize = 1_000;

/// On failure it closes the compaction, and the history is as it was.
pub fn summarise(agent: &mut Agent, messages: &[Message], focus: &str) -> Result<String, Error> {
    let mut budget = agent.config().window_bytes() / 2;
    let mut attempt = 1;
    loop {
        let text = transcript(messages, budget);
        let error = match in_passes(agent, &text, budget, focus) {
            Ok(summary) => return Ok(summary),
            Err(error) => error,
        };
        agent.record(Event::CompactionEnd { error: Some(error.to_string()) })?;
        // The model's real window may be smaller than we were told.
        if !error.is_overflow() || attempt == ATTEMPTS {
            return Err(error);
        }
        budget = budget.min(text.len()) / 2;
        attempt += 1;
    }
}

/// Reads a long transcript a piece at a time, each after the summary of those before it.
fn in_passes(
    agent: &mut Agent,
    mut rest: &str,
    budget: usize,
    focus: &str,
) -> Result<String, Error> {
    let room = window::share(agent);
    let order = format!("Write the summary now, in at most {} words. {focus}", room / 8);
    let mut summary = String::new();
    loop {
        let piece = text::piece(rest, budget.max(MIN_PIECE_BYTES));
        rest = &rest[piece.len()..];
        let answer = ask(agent, format!("{summary}\n\n{piece}\n{order}").trim().into())?;
        summary = text::truncate(&format!("{PREFACE}\n\n{answer}"), room, 0);
        if rest.is_empty() {
            return Ok(summary);
        }
        agent.record(Event::CompactionEnd { error: None })?;
    }
}

fn ask(agent: &mut Agent, prompt: String) -> Result<String, Error> {
    let header = Header { system: SYSTEM.into(), tools: Vec::new(), ..agent.header() };
    let messages = [Message::User(prompt.clone())];
    agent.record(Event::CompactionStart { header: Box::new(header.clone()), prompt })?;
    // The summary is for the model, so its text is not shown.
    let reply = agent.send(header.request(&messages), |_, _| {})?;
    if reply.stop == Stop::MaxTokens || reply.message.answer().is_empty() {
        let cause = "the summary was empty or cut off";
        let remedy = "try /compact, or raise LLM_MAX_TOKENS";
        return Err(harness_llm::Error::new(ErrorKind::Server, cause, remedy).into());
    }
    Ok(reply.message.answer().into())
}

/// The messages as plain text. To get near `budget`, it shortens calls and results, but no one's words.
fn transcript(messages: &[Message], budget: usize) -> String {
    let mut limit = output::MAX_RESULT_BYTES;
    loop {
        let text: String = messages.iter().map(|message| entry(message, limit)).collect();
        if text.len() <= budget || limit < 200 {
            return text;
        }
        limit /= 2;
    }
}

fn entry(message: &Message, limit: usize) -> String {
    match message {
        Message::Assistant(said) => {
            let mut entry = format!("[assistant]\n{}\n", said.answer());
            for call in &said.calls {
                entry +=
                    &format!("calls {} {}\n", call.name, text::truncate(&call.arguments, limit, 0));
            }
            entry + "\n"
        }
        Message::ToolResult { text, .. } => {
            format!("[result]\n{}\n\n", text::truncate(text, limit, 0))
        }
        _ => format!("[user]\n{}\n\n", message.text()),
    }
}
