//! Takes back what a server has refused, or it would refuse every later request too.

use harness_llm::Message;

/// These words are part of requests that must be rebuilt later, so they can never change.
const WITHHELD: &str = "(withheld: the provider refused the request that held this result)";

/// Takes back all that was added since the model last spoke. Each call
/// needs a result, so a result stays and loses its text. If the results were withheld already,
/// the cause lies further back, and all goes that follows the model's last finished answer.
pub fn withdraw_unanswered(messages: &mut Vec<Message>) {
    while let Some(Message::User(_)) = messages.last() {
        messages.pop();
    }
    if let Some(Message::ToolResult { text, .. }) = messages.last()
        && text == WITHHELD
    {
        messages.truncate(messages.iter().rposition(is_answer).map_or(0, |last| last + 1));
    }
    for message in messages.iter_mut().rev() {
        let Message::ToolResult { text, .. } = message else { break };
        *text = WITHHELD.into();
    }
}

fn is_answer(message: &Message) -> bool {
    matches!(message, Message::Assistant(said) if said.calls.is_empty())
}
