//! Turns a question into a request for permission, and the editor's choice into what a person would type.

use std::sync::atomic::{AtomicU64, Ordering};

use serde_json::{Value, json};

use crate::features::acp::updates;

/// `call` is the `tool_call` update of the call that is asked about. A question of trust has none.
pub fn params(session_id: &str, question: &str, call: Option<&Value>) -> Value {
    // The last line asks, and ends with the keys that answer it.
    let (shown, last_line) = question.rsplit_once('\n').unwrap_or(("", question));
    let (title, keys) = last_line.rsplit_once(" (y = ").unwrap_or((last_line, ""));

    let id = call.map_or_else(|| fresh_id().into(), |call| call["toolCallId"].clone());
    let mut tool_call = json!({ "toolCallId": id, "title": title });
    match call.and_then(|call| call.get("content")) {
        Some(diff) => tool_call["content"] = diff.clone(),
        None if shown.is_empty() => {}
        None => tool_call["content"] = updates::text_content(shown),
    }

    let mut options = vec![json!({ "optionId": "y", "name": "Yes", "kind": "allow_once" })];
    if let Some(extent) = keys.split(", ").find_map(|key| key.strip_prefix("a = always ")) {
        let name = format!("Always {extent}, in this session");
        options.push(json!({ "optionId": "a", "name": name, "kind": "allow_always" }));
    }
    options.push(json!({ "optionId": "n", "name": "No", "kind": "reject_once" }));
    json!({ "sessionId": session_id, "toolCall": tool_call, "options": options })
}

/// Anything but a selected yes is a no. That includes an option which was not offered.
pub fn answer(result: &Value, params: &Value) -> String {
    let outcome = &result["outcome"];
    let options = params["options"].as_array().into_iter().flatten();
    let mut offered = options.filter_map(|option| option["optionId"].as_str());
    let chosen = offered.find(|id| outcome["outcome"] == "selected" && outcome["optionId"] == *id);
    chosen.unwrap_or("n").into()
}

fn fresh_id() -> String {
    static QUESTIONS: AtomicU64 = AtomicU64::new(1);
    format!("question-{}", QUESTIONS.fetch_add(1, Ordering::SeqCst))
}
