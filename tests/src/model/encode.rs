//! A scripted reply as an HTTP response, in each protocol, streamed or plain.

use serde_json::{Value, json};

use super::reply::Reply;
use super::request::{Protocol, Request};

/// One reply in both of its forms.
struct Forms {
    plain: Value,
    /// The stream's events to the end of the text, and those after it.
    opening: Vec<Value>,
    rest: Vec<Value>,
}

/// The response in two parts, between which a held reply waits. `number` makes its ids unique.
pub fn response(request: &Request, reply: &Reply, number: usize) -> (String, String) {
    let head = |status: u16, kind: &str, length: usize| {
        let retry = format!("Retry-After: {}\r\n", reply.retry_after);
        let retry = if status == 200 { "" } else { &retry };
        format!(
            "HTTP/1.1 {status} Scripted\r\n{retry}\
             Content-Type: {kind}\r\nContent-Length: {length}\r\n\r\n"
        )
    };
    let whole = |status: u16, body: Value| {
        let body = body.to_string();
        (String::new(), head(status, "application/json", body.len()) + &body)
    };
    if let Some((status, message)) = &reply.error {
        return whole(*status, json!({ "type": "error", "error": { "message": message } }));
    }
    let written = reply.text.len() + reply.calls.iter().map(|call| call.1.len()).sum::<usize>();
    // A server counts an image by its pixels, and those of the tests have few.
    let read = request.body.len() - request.images.iter().map(String::len).sum::<usize>();
    let usage = reply.usage.unwrap_or([read as u64 / 4, 0, written as u64 / 4]);
    let forms = match request.protocol {
        Protocol::Chat => chat(reply, number, usage),
        Protocol::Messages => messages(reply, number, usage),
        Protocol::Responses => responses(reply, number, usage),
    };
    if !request.stream {
        return whole(200, forms.plain);
    }
    let opening: String = forms.opening.iter().map(event).collect();
    let mut rest: String = forms.rest.iter().map(event).collect();
    if request.protocol == Protocol::Chat {
        rest += "data: [DONE]\n\n";
    }
    (head(200, "text/event-stream", opening.len() + rest.len()) + &opening, rest)
}

fn event(data: &Value) -> String {
    let name = data["type"].as_str().map(|name| format!("event: {name}\n"));
    format!("{}data: {data}\n\n", name.unwrap_or_default())
}

/// Everything streams in two pieces, so that the client has to join them.
fn halves(text: &str) -> [&str; 2] {
    text.split_at(text.floor_char_boundary(text.len() / 2)).into()
}

fn chat(reply: &Reply, number: usize, [input, cached, output]: [u64; 3]) -> Forms {
    let chunk = |delta: Value| json!({ "choices": [{ "index": 0, "delta": delta }] });
    let mut message = json!({ "role": "assistant" });
    if let Some(thought) = &reply.thought {
        message["reasoning_content"] = json!(thought);
    }
    let mut opening = vec![chunk(message.clone())];
    opening.extend(halves(&reply.text).map(|half| chunk(json!({ "content": half }))));
    message["content"] = json!(reply.text);

    let (mut rest, mut calls) = (Vec::new(), Vec::new());
    for (index, (name, arguments)) in reply.calls.iter().enumerate() {
        let call = |arguments: &str| {
            json!({ "index": index, "id": format!("call_{number}_{index}"), "type": "function",
                    "function": { "name": name, "arguments": arguments } })
        };
        let [start, end] = halves(arguments);
        let end = json!({ "index": index, "function": { "arguments": end } });
        rest.extend([call(start), end].map(|part| chunk(json!({ "tool_calls": [part] }))));
        calls.push(call(arguments));
    }
    let mut reason = "stop";
    if !calls.is_empty() {
        (message["tool_calls"], reason) = (calls.into(), "tool_calls");
    }
    let reason = if reply.cut_off { "length" } else { reason };
    let usage = json!({ "prompt_tokens": input, "completion_tokens": output,
                        "prompt_tokens_details": { "cached_tokens": cached } });
    rest.push(json!({ "choices": [{ "index": 0, "delta": {}, "finish_reason": reason }] }));
    rest.push(json!({ "choices": [], "usage": usage }));
    let choice = json!({ "index": 0, "message": message, "finish_reason": reason });
    Forms { plain: json!({ "choices": [choice], "usage": usage }), opening, rest }
}

fn messages(reply: &Reply, number: usize, [input, cached, output]: [u64; 3]) -> Forms {
    let usage = json!({ "input_tokens": input - cached, "cache_read_input_tokens": cached,
                        "output_tokens": output });
    let stream_block = |index: usize, start: Value, deltas: [Value; 2]| {
        let [first, second] = deltas
            .map(|delta| json!({ "type": "content_block_delta", "index": index, "delta": delta }));
        let start =
            json!({ "type": "content_block_start", "index": index, "content_block": start });
        [start, first, second, json!({ "type": "content_block_stop", "index": index })]
    };
    let mut opening = vec![json!({ "type": "message_start", "message": { "usage": usage } })];
    let (mut rest, mut content) = (Vec::new(), Vec::new());
    if let Some(thought) = &reply.thought {
        let deltas = [
            json!({ "type": "thinking_delta", "thinking": thought }),
            json!({ "type": "signature_delta", "signature": "signed" }),
        ];
        opening.extend(stream_block(0, json!({ "type": "thinking", "thinking": "" }), deltas));
        content.push(json!({ "type": "thinking", "thinking": thought, "signature": "signed" }));
    }
    if !reply.text.is_empty() {
        let deltas = halves(&reply.text).map(|half| json!({ "type": "text_delta", "text": half }));
        opening.extend(stream_block(content.len(), json!({ "type": "text", "text": "" }), deltas));
        content.push(json!({ "type": "text", "text": reply.text }));
    }
    for (index, (name, arguments)) in reply.calls.iter().enumerate() {
        let id = format!("call_{number}_{index}");
        let mut block = json!({ "type": "tool_use", "id": id, "name": name, "input": {} });
        let delta = |half| json!({ "type": "input_json_delta", "partial_json": half });
        rest.extend(stream_block(content.len(), block.clone(), halves(arguments).map(delta)));
        block["input"] = serde_json::from_str(arguments).unwrap_or(json!({}));
        content.push(block);
    }
    let reason = if reply.calls.is_empty() { "end_turn" } else { "tool_use" };
    let reason = if reply.cut_off { "max_tokens" } else { reason };
    rest.push(
        json!({ "type": "message_delta", "delta": { "stop_reason": reason }, "usage": usage }),
    );
    rest.push(json!({ "type": "message_stop" }));
    let plain = json!({ "type": "message", "role": "assistant", "content": content,
                        "stop_reason": reason, "usage": usage });
    Forms { plain, opening, rest }
}

fn responses(reply: &Reply, number: usize, [input, cached, output]: [u64; 3]) -> Forms {
    let (mut opening, mut items) = (vec![json!({ "type": "response.created" })], Vec::new());
    if let Some(thought) = &reply.thought {
        items.push(json!({ "type": "reasoning", "id": format!("rs_{number}"),
                           "summary": [{ "type": "summary_text", "text": thought }],
                           "encrypted_content": "signed" }));
    }
    if !reply.text.is_empty() {
        opening.extend(halves(&reply.text).map(|half| {
            json!({ "type": "response.output_text.delta", "output_index": items.len(), "delta": half })
        }));
        items.push(json!({ "type": "message", "id": format!("msg_{number}"), "role": "assistant",
                           "content": [{ "type": "output_text", "text": reply.text }] }));
    }
    for (index, (name, arguments)) in reply.calls.iter().enumerate() {
        items.push(json!({ "type": "function_call", "id": format!("fc_{number}_{index}"),
                           "call_id": format!("call_{number}_{index}"),
                           "name": name, "arguments": arguments }));
    }
    let status = if reply.cut_off { "incomplete" } else { "completed" };
    let details = reply.cut_off.then(|| json!({ "reason": "max_output_tokens" }));
    let usage = json!({ "input_tokens": input, "output_tokens": output,
                        "input_tokens_details": { "cached_tokens": cached } });
    let plain =
        json!({ "status": status, "incomplete_details": details, "output": items, "usage": usage });
    let mut rest = Vec::new();
    for (index, item) in items.iter().enumerate() {
        rest.push(
            json!({ "type": "response.output_item.done", "output_index": index, "item": item }),
        );
    }
    rest.push(json!({ "type": format!("response.{status}"), "response": plain }));
    Forms { plain, opening, rest }
}
