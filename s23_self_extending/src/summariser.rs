//! Asks the model for a summary, in a request that is logged like any other.

use harness_llm::{ErrorKind, Message, Stop, ToolCall};

use crate::agent::Agent;
use crate::error::Error;
use crate::event::{Event, Header};
use crate::{output, text, ui};

const SYSTEM: &str = "You summarise a coding agent's conversation, so that it can go on from your \
    summary alone. Keep what was asked, the decisions and their reasons, open questions, the \
    files that changed, and what was verified and how. Absorb any earlier summary. Be brief.";
const PREFACE: &str = "A summary of the conversation so far, in place of its messages:";
const ATTEMPTS: u32 = 4;

/// On failure it closes the compaction, and the history is as it was.
pub fn summarise(
    agent: &mut Agent,
    messages: &[Message],
    window_bytes: usize,
) -> Result<String, Error> {
    let (mut budget, mut attempt) = (window_bytes / 2, 1);
    loop {
        let prompt = transcript(messages, budget);
        budget = prompt.len() / 2;
        match ask(agent, prompt) {
            Ok(text) => {
                return Ok(format!("{PREFACE}\n\n{}", text::bound(&text, window_bytes / 8, 0)));
            }
            Err(error) => {
                agent.record(Event::CompactionEnd { error: Some(error.to_string()) })?;
                // The model's real window may be smaller than we were told.
                if !error.is_overflow() || attempt == ATTEMPTS {
                    return Err(error);
                }
            }
        }
        attempt += 1;
    }
}

fn ask(agent: &mut Agent, prompt: String) -> Result<String, Error> {
    let header = Header { system: SYSTEM.into(), tools: Vec::new(), ..agent.header() };
    let messages = [Message::User(prompt.clone())];
    agent.record(Event::CompactionStart { header: Box::new(header.clone()), prompt })?;
    let reply = agent.send(header.request(&messages), |_, progress| ui::show_retries(progress))?;
    if reply.stop == Stop::MaxTokens || reply.message.text.trim().is_empty() {
        let (cause, remedy) =
            ("the summary was empty or cut off", "try /compact, or raise LLM_MAX_TOKENS");
        return Err(harness_llm::Error::new(ErrorKind::Server, cause, remedy).into());
    }
    Ok(reply.message.text)
}

/// The messages as plain text, within `budget` bytes. Calls and results are shortened first.
fn transcript(messages: &[Message], budget: usize) -> String {
    let mut limit = output::MAX_RESULT_BYTES;
    loop {
        let text: String = messages.iter().map(|message| entry(message, limit)).collect();
        if text.len() <= budget || limit < 200 {
            return text::bound(&text, budget, 0) + "Write the summary now.";
        }
        limit /= 2;
    }
}

fn entry(message: &Message, limit: usize) -> String {
    match message {
        Message::User(text) => format!("[user]\n{text}\n\n"),
        Message::Assistant(said) => {
            let call = |call: &ToolCall| {
                format!("calls {} {}\n", call.name, text::bound(&call.arguments, limit, 0))
            };
            format!(
                "[assistant]\n{}\n{}\n",
                said.text,
                said.calls.iter().map(call).collect::<String>()
            )
        }
        Message::ToolResult { text, .. } => {
            format!("[result]\n{}\n\n", text::bound(text, limit, 0))
        }
    }
}
