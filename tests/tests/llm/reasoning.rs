//! Reasoning goes back whole, and only to where it came from.

use harness_llm::Protocol::{self, Chat, Messages, Responses};
use harness_llm::{
    Assistant, Decoder, Line, Message, Model, Progress, Provider, Request, Scripted,
};
use serde_json::{Value, json};

use crate::server::{Server, ok};
use crate::support::*;

/// A history that goes on from a streamed reply, which has been through a log as JSON.
fn history_after(protocol: Protocol, events: &[Value]) -> Vec<Message> {
    let logged = json!(reply(protocol, events).message).to_string();
    let said: Assistant = serde_json::from_str(&logged).expect("a message survives its log");
    let results: Vec<Message> = said.calls.iter().map(|call| result(&call.id, "ok")).collect();
    [vec![user("go"), Message::Assistant(said)], results].concat()
}

fn sent_back(protocol: Protocol, events: &[Value]) -> Value {
    sent(&model(protocol), &history_after(protocol, events))
}

fn ls_call() -> Value {
    json!({ "id": "a", "type": "function", "function": { "name": "ls", "arguments": "{}" } })
}

pub fn openrouter_stream() -> Vec<Value> {
    let detail = |piece| delta(json!({ "reasoning_details": [piece] }));
    vec![
        detail(json!({ "type": "reasoning.text", "index": 0, "text": "a" })),
        detail(json!({ "type": "reasoning.text", "index": 0, "text": "b", "signature": "" })),
        detail(json!({ "type": "reasoning.text", "index": 0, "signature": "SIG" })),
        detail(json!({ "type": "reasoning.encrypted", "index": 0, "data": "E1" })),
        detail(json!({ "type": "reasoning.encrypted", "index": 0, "data": "E2" })),
        delta(json!({ "tool_calls": [ls_call()] })),
        finish("tool_calls"),
    ]
}

fn start(index: u8, block: Value) -> Value {
    json!({ "type": "content_block_start", "index": index, "content_block": block })
}

fn more(index: u8, delta: Value) -> Value {
    json!({ "type": "content_block_delta", "index": index, "delta": delta })
}

pub fn thinking_stream() -> Vec<Value> {
    vec![
        start(0, json!({ "type": "thinking", "thinking": "", "signature": "" })),
        more(0, json!({ "type": "thinking_delta", "thinking": "pl" })),
        more(0, json!({ "type": "thinking_delta", "thinking": "an" })),
        more(0, json!({ "type": "signature_delta", "signature": "SIG" })),
        start(1, json!({ "type": "text", "text": "" })),
        start(2, json!({ "type": "redacted_thinking", "data": "SIG2" })),
        start(3, json!({ "type": "text", "text": "Looking." })),
        start(4, json!({ "type": "tool_use", "id": "a", "name": "ls", "input": {} })),
        more(4, json!({ "type": "input_json_delta", "partial_json": "" })),
        start(5, json!({ "type": "thinking", "thinking": "", "signature": "SIG3" })),
        start(6, json!({ "type": "thinking", "thinking": "unsigned" })),
        start(7, json!({ "type": "tool_use", "id": "b", "name": "ls", "input": {} })),
        more(7, json!({ "type": "input_json_delta", "partial_json": "{\"p\": 1}" })),
        json!({ "type": "message_delta", "delta": { "stop_reason": "tool_use" } }),
        json!({ "type": "message_stop" }),
    ]
}

fn response_items(encrypted: Value) -> [Value; 3] {
    [
        json!({ "type": "reasoning", "id": "rs_1", "summary": [], "encrypted_content": encrypted }),
        json!({ "type": "message", "id": "msg_1", "role": "assistant", "phase": "commentary",
                "content": [{ "type": "output_text", "text": "Looking." }] }),
        json!({ "type": "function_call", "id": "fc_1", "call_id": "a", "name": "ls",
                "arguments": "{}" }),
    ]
}

pub fn responses_stream(encrypted: Value) -> Vec<Value> {
    let done = |item| json!({ "type": "response.output_item.done", "item": item });
    let mut events = response_items(encrypted).map(done).to_vec();
    events.push(json!({ "type": "response.completed", "response": { "status": "completed" } }));
    events
}

#[test]
fn chat_reasoning_goes_back_once_under_the_name_it_came_with() {
    for name in ["reasoning_content", "reasoning", "reasoning_text"] {
        let piece = |text| delta(json!({ name: text, "content": text }));
        let back = sent_back(Chat, &[piece("a"), piece("b"), finish("stop")]);
        assert_eq!(back[1], json!({ "role": "assistant", "content": "ab", name: "ab" }));
    }
    let twice = delta(json!({ "reasoning_content": "a", "reasoning": "a", "content": "hi" }));
    let expected = json!({ "role": "assistant", "content": "hi", "reasoning_content": "a" });
    assert_eq!(sent_back(Chat, &[twice, finish("stop")])[1], expected);
}

#[test]
fn deepseek_gets_the_field_even_when_empty_and_groq_does_not() {
    let history = [user("go"), assistant("", &[call("a", "ls", "{}")]), result("a", "ok")];
    let deepseek = Model { name: "deepseek-v4-pro".into(), ..model(Chat) };
    assert_eq!(sent(&deepseek, &history)[1]["reasoning_content"], "");
    let groq = Model { base_url: "https://api.groq.com/openai/v1".into(), ..deepseek };
    for other in [groq, model(Chat)] {
        assert_eq!(sent(&other, &history)[1].get("reasoning_content"), None);
    }
}

#[test]
fn a_gemini_signature_goes_back_on_its_own_call_even_if_it_came_apart() {
    let extra = json!({ "google": { "thought_signature": "SIG" } });
    let mut second = ls_call();
    second["id"] = "b".into();
    let fragments = [ls_call(), json!({ "extra_content": extra }), second.clone()];
    let mut events = fragments.map(|call| delta(json!({ "tool_calls": [call] }))).to_vec();
    events.push(finish("stop"));
    let mut first = ls_call();
    first["extra_content"] = extra;
    assert_eq!(sent_back(Chat, &events)[1]["tool_calls"], json!([first, second]));
}

#[test]
fn pieces_of_a_signed_block_go_back_as_one() {
    let expected = json!([
        { "type": "reasoning.text", "index": 0, "text": "ab", "signature": "SIG" },
        { "type": "reasoning.encrypted", "index": 0, "data": "E1" },
        { "type": "reasoning.encrypted", "index": 0, "data": "E2" },
    ]);
    assert_eq!(sent_back(Chat, &openrouter_stream())[1]["reasoning_details"], expected);
}

#[test]
fn signed_thinking_goes_back_unchanged_and_in_place_without_blank_or_unsigned_blocks() {
    let expected = json!([
        { "type": "thinking", "thinking": "plan", "signature": "SIG" },
        { "type": "redacted_thinking", "data": "SIG2" },
        { "type": "text", "text": "Looking." },
        { "type": "tool_use", "id": "a", "name": "ls", "input": {} },
        { "type": "thinking", "thinking": "", "signature": "SIG3" },
        { "type": "tool_use", "id": "b", "name": "ls", "input": { "p": 1 } },
    ]);
    assert_eq!(sent_back(Messages, &thinking_stream())[1]["content"], expected);
}

#[test]
fn response_items_go_back_whole_and_in_order() {
    let back = sent_back(Responses, &responses_stream(json!("SIG")));
    assert_eq!(back.as_array().unwrap()[1..4], response_items(json!("SIG")));
}

#[test]
fn a_reasoning_item_without_its_payload_is_left_out_with_the_ids_that_depend_on_it() {
    let back = sent_back(Responses, &responses_stream(Value::Null));
    let items = back.as_array().unwrap();
    let types: Vec<&Value> = items.iter().map(|item| &item["type"]).collect();
    assert_eq!(types, ["message", "message", "function_call", "function_call_output"]);
    assert!(items.iter().all(|item| item.get("id").is_none()), "{back}");
}

fn signed_streams() -> [(Protocol, Vec<Value>); 3] {
    [
        (Chat, openrouter_stream()),
        (Messages, thinking_stream()),
        (Responses, responses_stream(json!("SIG"))),
    ]
}

fn signed_histories() -> [(Protocol, Vec<Message>); 3] {
    signed_streams().map(|(protocol, events)| (protocol, history_after(protocol, &events)))
}

/// The same conversation, had the model never thought.
fn thoughtless(history: &[Message]) -> Vec<Message> {
    let plain = |message: &Message| match message {
        Message::Assistant(said) => assistant(&said.text, &said.calls),
        other => other.clone(),
    };
    history.iter().map(plain).collect()
}

#[test]
fn reasoning_reaches_no_other_model_server_or_protocol() {
    for (protocol, history) in signed_histories() {
        let mut others = PROTOCOLS.map(model).to_vec();
        others.retain(|other| other.protocol != protocol);
        others.push(Model { name: "other".into(), ..model(protocol) });
        others.push(Model { base_url: "http://127.0.0.2/v1".into(), ..model(protocol) });
        for other in others {
            assert_eq!(sent(&other, &history), sent(&other, &thoughtless(&history)), "{other:?}");
        }
    }
}

#[test]
fn dropping_signed_reasoning_removes_all_of_it_and_keeps_the_unsigned_kind() {
    for (protocol, mut history) in signed_histories() {
        assert!(sent(&model(protocol), &history).to_string().contains("SIG"));
        history.iter_mut().for_each(Message::drop_signed_reasoning);
        let back = sent(&model(protocol), &history).to_string();
        assert!(
            !back.contains("SIG") && !back.contains("reasoning") && !back.contains("thinking"),
            "{back}"
        );
    }
    let events = [delta(json!({ "reasoning_content": "hm", "content": "hi" })), finish("stop")];
    let mut history = history_after(Chat, &events);
    history[1].drop_signed_reasoning();
    assert_eq!(sent(&model(Chat), &history)[1]["reasoning_content"], "hm");
}

/// What `model` is sent of its own streamed reply, after the prompt or the tools have changed.
fn sent_after_a_change(model: &Model, events: &[Value]) -> String {
    let mut decoder = Decoder::new(model);
    decoder.feed(sse(events).as_bytes(), &mut |_| {}).unwrap();
    let mut said = Message::Assistant(decoder.finish(&mut |_| {}).unwrap().message);
    said.drop_signed_reasoning();
    sent(model, &[user("go"), said]).to_string()
}

#[test]
fn only_reasoning_that_may_be_claudes_is_lost_when_what_came_before_it_changes() {
    for (protocol, events) in signed_streams() {
        for (name, is_kept) in [
            ("claude-opus-5", false),
            ("gpt-gateway/claude-opus-5", false),
            ("my-deployment", false),
            ("deepseek-v4-pro", true),
            ("MiniMax-M2", true),
            ("google/gemini-3-pro", true),
            ("gpt-5", true),
        ] {
            let back =
                sent_after_a_change(&Model { name: name.into(), ..model(protocol) }, &events);
            assert_eq!(back.contains("SIG"), is_kept, "{name}: {back}");
        }
    }
}

fn detailed_call(id: &str, format: &str) -> Vec<Value> {
    let detail =
        json!({ "type": "reasoning.encrypted", "data": "SIG", "id": id, "format": format });
    let mut call = ls_call();
    call["id"] = id.into();
    vec![delta(json!({ "reasoning_details": [detail], "tool_calls": [call] })), finish("stop")]
}

#[test]
fn a_signature_that_names_its_format_is_believed_before_the_models_name() {
    let kept =
        |format| sent_after_a_change(&model(Chat), &detailed_call("a", format)).contains("SIG");
    assert_eq!(["google-gemini-v1", "anthropic-claude-v1"].map(kept), [true, false]);
}

#[test]
fn thinking_without_a_signature_goes_back_unless_it_may_be_claudes_cut_short() {
    for (name, reason, is_kept) in [
        ("m", "end_turn", true),
        ("kimi-k2", "max_tokens", true),
        ("m", "max_tokens", false),
        ("claude-opus-5", "end_turn", false),
    ] {
        let events = [
            start(0, json!({ "type": "thinking", "thinking": "plan", "signature": "" })),
            start(1, json!({ "type": "text", "text": "Yes." })),
            json!({ "type": "message_delta", "delta": { "stop_reason": reason } }),
        ];
        let back = sent_after_a_change(&Model { name: name.into(), ..model(Messages) }, &events);
        assert_eq!(back.contains("plan"), is_kept, "{name} {reason}: {back}");
    }
}

#[test]
fn a_signature_names_its_call_even_if_the_id_is_long_or_repeated() {
    let long = "x".repeat(60);
    let turn = history_after(Chat, &detailed_call(&long, "google-gemini-v1"));
    let history = [turn.clone(), turn].concat();
    // The default encoding shortens the id, and must leave no trace in the next body.
    let shortened = Request::new(&model(Chat), "", &[], &history);
    assert_eq!(shortened.body().matches(&long).count(), 2);
    let back = sent(&model(Chat), &history);
    assert_eq!(back[1]["tool_calls"][0]["id"], long);
    assert_ne!(back[4]["tool_calls"][0]["id"], long);
    for said in [&back[1], &back[4]] {
        assert_eq!(said["reasoning_details"][0]["id"], said["tool_calls"][0]["id"]);
    }
}

#[test]
fn reasoning_in_plain_text_goes_back_on_responses_and_outlives_a_change() {
    let mut events = responses_stream(Value::Null);
    events[0]["item"]["content"] = json!([{ "type": "reasoning_text", "text": "plan" }]);
    assert_eq!(sent_back(Responses, &events)[1], events[0]["item"]);
    assert!(sent_after_a_change(&model(Responses), &events).contains("plan"));
}

#[test]
fn encrypted_content_that_only_the_final_response_holds_goes_back() {
    let mut events = responses_stream(Value::Null);
    events[3]["response"]["output"] = json!(response_items(json!("SIG")));
    let back = sent_back(Responses, &events);
    assert_eq!(back.as_array().unwrap()[1..4], response_items(json!("SIG")));
}

/// Each piece of reasoning in brackets, and each piece of text, in the order shown.
fn shown_by(provider: &dyn Provider) -> String {
    let (mut shown, history) = (String::new(), [user("go")]);
    let request = provider.request("", &[], &history);
    let reply = provider.chat(&request, &mut |progress| match progress {
        Progress::Text(text) => shown += text,
        Progress::Reasoning(thought) => shown += &format!("[{thought}]"),
        Progress::Retry { .. } | Progress::Call { .. } => {}
    });
    reply.unwrap();
    shown
}

#[test]
fn reasoning_is_shown_once_as_it_streams_or_whole_before_the_text() {
    let twice =
        json!({ "reasoning": "a", "reasoning_details": [{ "text": "a" }], "content": "Hi" });
    let summary = json!([{ "type": "summary_text", "text": "ab" }]);
    let mut items = response_items(json!("SIG"));
    items[0]["summary"] = summary;
    let piece = |text| json!({ "type": "response.reasoning_summary_text.delta", "delta": text });
    let completed = json!({ "type": "response.completed", "response": { "output": items } });
    let blocks =
        json!([{ "type": "thinking", "thinking": "ab" }, { "type": "text", "text": "Hi" }]);
    for (provider, body, expected) in [
        ("openai", sse(&openrouter_stream()), "[a][b]"),
        ("openai", sse(&[delta(twice.clone()), finish("stop")]), "[a]Hi"),
        ("openai", json!({ "choices": [{ "message": twice }] }).to_string(), "[a]Hi"),
        ("anthropic", sse(&thinking_stream()), "[pl][an]Looking.[unsigned]"),
        ("anthropic", json!({ "content": blocks }).to_string(), "[ab]Hi"),
        ("responses", sse(&[piece("a"), piece("b"), completed]), "[a][b]Looking."),
        ("responses", json!({ "output": items }).to_string(), "[ab]Looking."),
    ] {
        let provider = Server::start(vec![ok(&body)]).provider_with(&[("LLM_PROVIDER", provider)]);
        assert_eq!(shown_by(&*provider), expected, "{body}");
    }
    assert_eq!(shown_by(&Scripted::new(vec![Line::say("Hi").thinking("a")])), "[a]Hi");
}

#[test]
fn an_answer_is_the_text_without_the_thinking_that_it_starts_with() {
    for (text, answer) in [
        (" DONE\n", "DONE"),
        ("\n<think>\nFAIL?\n</think>\n\nDONE", "DONE"),
        ("<think>a</think> <think>b</think>DONE", "DONE"),
        ("FAIL?\n</think>\nDONE", "DONE"),
        ("<think>cut off", ""),
        ("It strips `</think>`.", "It strips `</think>`."),
        ("Like so:\n<think>\n</think>\nok", "Like so:\n<think>\n</think>\nok"),
    ] {
        assert_eq!(Assistant { text: text.into(), ..Default::default() }.answer(), answer);
    }
}
