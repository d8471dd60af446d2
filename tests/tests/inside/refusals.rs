//! What a server has refused is not sent again.

use harness_llm::{Assistant, Message, ToolCall, check_history};

use crate::agent::refusal::withdraw_unanswered;

fn user(text: &str) -> Message {
    Message::User(text.into())
}

fn assistant(text: &str, calls: &[ToolCall]) -> Message {
    Message::Assistant(Assistant { text: text.into(), calls: calls.into(), ..Assistant::default() })
}

fn call(id: &str) -> ToolCall {
    ToolCall { id: id.into(), name: "ls".into(), arguments: "{}".into() }
}

fn result(id: &str, text: &str) -> Message {
    Message::ToolResult { call_id: id.into(), text: text.into(), is_error: false }
}

#[test]
fn withdrawing_takes_back_the_unanswered_messages_and_no_answered_one() {
    let answered = vec![user("one"), assistant("One.", &[])];
    let mut history = [answered.clone(), vec![user("two"), user("three")]].concat();
    for _ in 0..2 {
        withdraw_unanswered(&mut history);
        assert_eq!(history, answered);
    }
    let mut first = vec![user("one")];
    withdraw_unanswered(&mut first);
    assert_eq!(first, []);
}

#[test]
fn withdrawing_withholds_the_latest_results_and_then_takes_back_their_whole_turn() {
    let answered = vec![user("one"), assistant("One.", &[])];
    let mut history = answered.clone();
    history.extend([user("two"), assistant("", &[call("a")]), result("a", "read")]);
    history.push(assistant("", &[call("b"), call("c")]));
    history.extend([result("b", "REFUSED"), result("c", "REFUSED"), user("REFUSED")]);

    withdraw_unanswered(&mut history);
    history.push(user("again"));
    assert_eq!(check_history(&history), Ok(()));
    // Stored logs rebuild their requests with these words.
    let withheld = "(withheld: the provider refused the request that held this result)";
    let texts: Vec<&str> = history[4..].iter().map(|message| message.text()).collect();
    assert_eq!(texts, ["read", "", withheld, withheld, "again"]);

    withdraw_unanswered(&mut history);
    assert_eq!(history, answered);
}
