//! From events to a reply: text, calls, usage and why it stopped.

use harness_llm::Protocol::{Chat, Messages, Responses};
use harness_llm::{ErrorKind, Stop, ToolCall, Usage};
use serde_json::{Value, json};

use crate::support::*;

#[test]
fn chunks_without_a_choice_or_a_delta_change_nothing() {
    let events = [
        json!({ "id": "", "choices": [], "prompt_filter_results": [] }),
        json!({ "choices": [{ "delta": { "content": "hi" }, "finish_reason": "length" }] }),
        json!({ "choices": [{ "finish_reason": null, "content_filter_results": {} }] }),
        json!({ "choices": [{ "delta": { "content": null, "tool_calls": null } }], "error": null }),
        json!({ "cost": "0", "usage": null }),
    ];
    let reply = reply(Chat, &events);
    assert_eq!((&*reply.message.text, reply.stop, reply.usage), ("hi", Stop::MaxTokens, None));
}

#[test]
fn content_may_be_a_list_of_parts_and_its_thinking_is_not_text() {
    let thinking = json!([{ "type": "thinking", "thinking": [{ "type": "text", "text": "hm" }] }]);
    let events = [
        delta(json!({ "content": thinking })),
        delta(json!({ "content": [{ "type": "text", "text": "4" }] })),
        delta(json!({ "content": "2" })),
        finish("stop"),
    ];
    let message = reply(Chat, &events).message;
    assert_eq!(message.text, "42");
    assert_eq!(message.reasoning.unwrap().data, json!({ "inline": "hm" }));
}

/// The calls that these fragments make. Each is `[index, id, name, arguments]`.
fn calls_from(fragments: Value) -> Vec<ToolCall> {
    let mut events = Vec::new();
    for part in fragments.as_array().expect("a list of fragments") {
        let function = json!({ "name": part[2], "arguments": part[3] });
        let fragment = json!({ "index": part[0], "id": part[1], "function": function });
        events.push(delta(json!({ "tool_calls": [fragment] })));
    }
    // Gemini says `stop` even with calls pending.
    events.push(finish("stop"));
    reply(Chat, &events).message.calls
}

#[test]
fn two_calls_stay_two_however_the_server_numbers_them() {
    let (one, two) = (r#"{"p":1}"#, r#"{"p":2}"#);
    for fragments in [
        json!([[0, "a", "read", one], [1, "b", "read", two]]),
        json!([[0, "a", "read", one], [0, "b", "read", two]]),
        json!([[null, "a", "read", one], [null, "b", "read", two]]),
        json!([[0, "a", "read", { "p": 1 }], [1, "b", "read", { "p": 2 }]]),
        json!([[0, "a", "read", ""], [1, "b", "read"], [0, null, null, one], [1, "", "", two]]),
        json!([[0, "a", "read", "{\"p\""], [0, "a", "read", ":1}"], [7, "b", "read", two]]),
        json!([[0, "a", "read", one], [0, "b", "read", ""], [0, null, null, two]]),
    ] {
        let expected = [call("a", "read", one), call("b", "read", two)];
        assert_eq!(calls_from(fragments.clone()), expected, "{fragments}");
    }
}

#[test]
fn calls_without_ids_or_with_the_same_id_get_their_own() {
    for id in ["", "same"] {
        let calls = calls_from(json!([[0, id, "ls", "{}"], [0, id, "pwd", "{}"], [1, id, "id"]]));
        let names: Vec<&str> = calls.iter().map(|call| call.name.as_str()).collect();
        assert_eq!(names, ["ls", "pwd", "id"]);
        let [a, b, c] = [0, 1, 2].map(|position| calls[position].id.as_str());
        assert!(a != b && b != c && a != c && !a.is_empty(), "{calls:?}");
    }
}

#[test]
fn no_arguments_are_an_empty_object_and_cut_ones_are_kept_as_they_came() {
    let calls = calls_from(json!([[0, "a", "ls", ""], [1, "b", "write", "{\"text\":\"fn ma"]]));
    assert_eq!(calls, [call("a", "ls", "{}"), call("b", "write", "{\"text\":\"fn ma")]);
}

#[test]
fn chat_usage_is_the_last_one_seen_wherever_it_stands() {
    let early = json!({ "choices": [{ "delta": { "content": "hi" } }],
                        "usage": { "prompt_tokens": 9, "completion_tokens": 1 } });
    let usage = json!({ "prompt_tokens": 9, "completion_tokens": 5,
                        "prompt_tokens_details": { "cached_tokens": 4 },
                        "completion_tokens_details": { "reasoning_tokens": 2 } });
    let mut deepseek = usage.clone();
    deepseek["prompt_cache_hit_tokens"] = deepseek["prompt_tokens_details"]["cached_tokens"].take();
    for last in [
        json!({ "choices": [], "usage": usage }),
        json!({ "choices": [{ "usage": usage }] }),
        json!({ "x_groq": { "usage": usage } }),
        json!({ "usage": deepseek }),
    ] {
        let reply = reply(Chat, &[early.clone(), finish("stop"), last]);
        assert_eq!(reply.usage, Some(Usage { input: 9, cached: 4, output: 5, reasoning: 2 }));
    }
}

#[test]
fn messages_usage_adds_cached_tokens_to_the_input_and_unknown_events_are_skipped() {
    let usage = json!({ "input_tokens": 1, "cache_read_input_tokens": 20,
                        "cache_creation_input_tokens": 300, "output_tokens": 1 });
    let events = [
        json!({ "type": "message_start", "message": { "usage": usage } }),
        json!({ "type": "ping" }),
        json!({ "type": "content_block_start", "index": 0, "content_block": { "type": "later" } }),
        json!({ "type": "content_block_delta", "index": 1, "delta": { "text": "hi" } }),
        json!({ "type": "message_delta", "delta": { "stop_reason": "end_turn" },
                "usage": { "input_tokens": null, "output_tokens": 7 } }),
    ];
    let reply = reply(Messages, &events);
    assert_eq!(reply.message.text, "hi");
    assert_eq!(reply.usage, Some(Usage { input: 321, cached: 20, output: 7, reasoning: 0 }));
}

#[test]
fn a_response_is_built_from_its_last_event_when_no_item_was_announced() {
    let response = json!({
        "status": "incomplete",
        "incomplete_details": { "reason": "max_output_tokens" },
        "output": [
            { "type": "message", "content": [{ "type": "output_text", "text": "hi" }] },
            { "type": "function_call", "call_id": "c", "name": "ls", "arguments": "{}" },
        ],
        "usage": { "input_tokens": 9, "input_tokens_details": { "cached_tokens": 4 },
                   "output_tokens": 5, "output_tokens_details": { "reasoning_tokens": 2 } },
    });
    let reply = reply(Responses, &[json!({ "type": "response.incomplete", "response": response })]);
    assert_eq!((&*reply.message.text, reply.stop), ("hi", Stop::MaxTokens));
    assert_eq!(reply.message.calls, [call("c", "ls", "{}")]);
    assert_eq!(reply.usage, Some(Usage { input: 9, cached: 4, output: 5, reasoning: 2 }));
}

#[test]
fn a_reply_that_the_server_gave_up_on_is_an_error_and_not_an_answer() {
    for (reason, kind) in [
        ("error", ErrorKind::Server),
        ("abort", ErrorKind::Server),
        ("function_call_filter: MALFORMED_FUNCTION_CALL", ErrorKind::Server),
        ("a_reason_of_next_year", ErrorKind::Server),
        ("network_error", ErrorKind::Server),
        ("content_filter", ErrorKind::Server),
        ("content_filter: RECITATION", ErrorKind::Server),
        ("insufficient_system_resource", ErrorKind::Server),
        ("model_context_window_exceeded", ErrorKind::Overflow),
    ] {
        let body = sse(&[delta(json!({ "content": "Half" })), finish(reason)]);
        assert_eq!(decode(Chat, body).unwrap_err().kind, kind, "{reason}");
    }
}

#[test]
fn an_empty_reply_is_an_error_unless_thinking_spent_the_cap() {
    assert!(decode(Chat, saying(" \n")).unwrap_err().cause.contains("empty"));
    let events = [delta(json!({ "reasoning_content": "hm" })), finish("length")];
    assert_eq!(reply(Chat, &events).stop, Stop::MaxTokens);
}

#[test]
fn claudes_thinking_tokens_are_counted_and_a_later_report_does_not_erase_them() {
    let usage = json!({ "output_tokens": 50, "output_tokens_details": { "thinking_tokens": 48 } });
    let events = [
        json!({ "type": "content_block_delta", "delta": { "text": "hi" } }),
        json!({ "type": "message_delta", "usage": usage }),
        json!({ "type": "message_delta", "delta": { "stop_reason": "end_turn" } }),
    ];
    let expected = json!({ "text": "hi", "stop": "finished",
                           "usage": { "input": 0, "cached": 0, "output": 50, "reasoning": 48 } });
    assert_eq!(json!(reply(harness_llm::Protocol::Messages, &events)), expected);
}

#[test]
fn a_refusal_is_shown_as_text() {
    let events = [delta(json!({ "refusal": "I cannot." })), finish("stop")];
    assert_eq!(reply(Chat, &events).message.text, "I cannot.");
}

#[test]
fn a_reply_that_fills_the_models_length_is_cut_off() {
    let events = [delta(json!({ "content": "Half" })), finish("model_length")];
    assert_eq!(reply(Chat, &events).stop, Stop::MaxTokens);
}

#[test]
fn a_call_that_is_streamed_again_whole_is_one_call() {
    let piece = |id: &str, name: &str, arguments: &str| {
        let function = json!({ "name": name, "arguments": arguments });
        delta(json!({ "tool_calls": [{ "index": 0, "id": id, "function": function }] }))
    };
    let (again, other) = (piece("a", "ls", "{}"), piece("b", "ls", "{}"));
    let events = [piece("a", "ls", "{"), piece("", "", "}"), again, other, finish("tool_calls")];
    assert_eq!(reply(Chat, &events).message.calls, [call("a", "ls", "{}"), call("b", "ls", "{}")]);
}
