use serde_json::{Value, json};

use super::{Check, Stage, expect_again};
use crate::request::Request;
use crate::scene::{Scene, Verdict, expect};
use crate::server::{DONE, Stream, delta_event, finish_event, usage_event};

pub const STAGE: Stage = Stage {
    title: "Streaming",
    text: "11-streaming.md",
    chapter: "s02_tool_use",
    checks: &[
        Check { section: "Print the text as it comes", run: text_in_pieces },
        Check { section: "Calls come in pieces", run: calls_in_pieces },
        Check { section: "A stream can break", run: broken_streams },
    ],
};

fn expect_stream(request: &Request) -> Verdict {
    expect(request.body["stream"] == true, "`\"stream\": true` in the request")
}

fn text(text: &str) -> String {
    delta_event(json!({ "content": text }))
}

fn piece_of_call(piece: Value) -> String {
    delta_event(json!({ "tool_calls": [piece] }))
}

fn more_arguments(index: usize, arguments: &str) -> String {
    piece_of_call(json!({ "index": index, "function": { "arguments": arguments } }))
}

fn whole_call(id: &str, command: &str) -> Value {
    let arguments = json!({ "command": command }).to_string();
    json!({ "id": id, "type": "function", "function": { "name": "bash", "arguments": arguments } })
}

fn conclude(mut stream: Stream, reason: &str) {
    stream.send(finish_event(reason));
    stream.send(usage_event(json!({ "prompt_tokens": 60, "completion_tokens": 9 })) + DONE);
    stream.end();
}

fn text_in_pieces(scene: &mut Scene) -> Verdict {
    expect_stream(&scene.converse(&[], &["Tell me a story.", "Go on."])?)?;
    let mut stream = scene.stream("\"Once \", and holds back the rest until that is printed");
    stream.send(delta_event(json!({ "role": "assistant", "content": null })));

    // The program has read half of the `é` by the time that it prints the piece before.
    let events = text("Once ") + &text("in a café, ");
    let inside = events.find('é').expect("it is in the line above") + 1;
    stream.send(&events.as_bytes()[..inside]);
    let awaited = "the first piece to be printed, and flushed, before the reply is whole";
    scene.wait_until(awaited, |scene| scene.has_printed("Once"))?;
    stream.send(&events.as_bytes()[inside..]);

    stream.send(": still here\n\n");
    stream.send(text("the data: ").replace('\n', "\r\n"));
    stream.send(text("was [DONE]").replacen("data: ", "data:", 1));
    stream.send(text("\n") + &text("The end. "));
    scene.story.push("it streams the rest, with a comment and a \\r\\n among it".into());
    let awaited = "each piece to be printed as it comes, up to \"The end.\"";
    scene.wait_until(awaited, |scene| scene.has_printed("The end."))?;
    conclude(stream, "stop");

    let request = scene.request("a request for the second line")?;
    expect_stream(&request)?;
    let story = "Once in a café, the data: was [DONE]\nThe end.";
    request.expect_history(&[("assistant", story), ("user", "Go on.")])?;
    scene.finish()
}

fn calls_in_pieces(scene: &mut Scene) -> Verdict {
    expect_stream(&scene.begin(&["Keep a list."])?)?;
    let calls = [
        whole_call("call_a", "echo \"one  café\" >> list.txt"),
        whole_call("call_b", "echo two >> list.txt"),
    ];
    let mut stream = scene.stream("some text, and two calls whose pieces take turns");
    stream.send(text("I will add two lines."));
    let mut pieces: Vec<Vec<char>> = Vec::new();
    for (index, call) in calls.iter().enumerate() {
        let function = json!({ "name": "bash" });
        stream.send(piece_of_call(
            json!({ "index": index, "id": call["id"], "type": "function", "function": function }),
        ));
        pieces.push(call["function"]["arguments"].as_str().unwrap_or_default().chars().collect());
    }
    for position in 0..pieces[0].len().max(pieces[1].len()) {
        for (index, characters) in pieces.iter().enumerate() {
            if let Some(character) = characters.get(position) {
                stream.send(more_arguments(index, &character.to_string()));
            }
        }
    }
    conclude(stream, "tool_calls");

    let request = scene.results(&calls)?.request;
    scene.expect_file("list.txt", "one  café\ntwo\n")?;
    request.expect_history(&[("user", "Keep a list."), ("assistant", "I will add two lines.")])?;
    scene.finish()
}

fn broken_streams(scene: &mut Scene) -> Verdict {
    let request = scene.begin(&["Pay the bill."])?;
    expect_stream(&request)?;
    let mut payment = whole_call("call_a", "touch paid");
    payment["index"] = json!(0);
    let beginning = text("I will pay at once. ") + &piece_of_call(payment);

    let mut stream = scene.stream("a whole call, and then stops, with no `finish_reason`");
    stream.send(&beginning);
    stream.end();
    expect_nothing_kept(scene, &request)?;

    let mut stream = scene.stream("a whole call, and then an error");
    let error = json!({ "error": { "message": "Overloaded.", "type": "server_error" } });
    stream.send(format!("{beginning}data: {error}\n\n{DONE}"));
    stream.end();
    expect_nothing_kept(scene, &request)?;

    let call = whole_call("call_b", "true");
    scene.reply(json!({ "role": "assistant", "content": null, "tool_calls": [call] }));
    let request = scene.results(&[call])?.request;
    expect(!request.mentions("at once"), "nothing of a broken stream in the history")?;
    scene.finish()
}

fn expect_nothing_kept(scene: &mut Scene, request: &Request) -> Verdict {
    let outcome = expect_again(scene, request, "the stream broke");
    scene.expect_no_file("paid", "no call of a broken stream is run")?;
    outcome
}
