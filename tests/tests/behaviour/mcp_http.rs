//! MCP servers over Streamable HTTP.

use std::io::{BufReader, Read, Write};
use std::net::TcpListener;
use std::sync::{Arc, Mutex};
use std::thread;

use tests::mcp::{configure, echo};
use tests::*;

const TOKEN: &str = "tok-0123456789abcdef";

type Heard = Arc<Mutex<Vec<Request>>>;

/// Configures a server on loopback. `respond` gives a response from its status on; if that is
/// empty, the server says nothing until the client hangs up.
fn serve(
    scene: &Scene,
    mut entry: Value,
    mut respond: impl FnMut(&Request, &Value) -> String + Send + 'static,
) -> Heard {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    entry["url"] = format!("http://{}/mcp", listener.local_addr().unwrap()).into();
    configure(scene, entry);
    let heard = Heard::default();
    let shared = heard.clone();
    thread::spawn(move || {
        for mut connection in listener.incoming().flatten() {
            let Ok(request) = Request::read(&mut BufReader::new(&connection)) else { continue };
            let response =
                respond(&request, &serde_json::from_str(&request.body).unwrap_or_default());
            shared.lock().unwrap().push(request);
            if response.is_empty() {
                let _ = connection.read(&mut [0]);
            } else {
                let _ = write!(connection, "HTTP/1.0 {response}");
            }
        }
    });
    heard
}

/// What a sound server does: the handshake as JSON, and the rest as events.
fn usual(message: &Value) -> String {
    let answer = |result: Value| json!({ "jsonrpc": "2.0", "id": message["id"], "result": result });
    let result = match message["method"].as_str() {
        Some("initialize") => {
            let body = answer(json!({ "protocolVersion": "2025-06-18" }));
            return format!("200 OK\r\nMcp-Session-Id: abc\r\n\r\n{body:#}");
        }
        Some("server/discover") => json!({ "supportedVersions": ["2026-07-28"] }),
        Some("tools/list") => {
            let tool = |name| json!({ "name": name, "inputSchema": { "type": "object" } });
            json!({ "tools": [tool("echo"), tool("café")] })
        }
        Some("tools/call") => {
            json!({ "content": [{ "type": "text", "text": message["params"]["arguments"]["word"] }] })
        }
        _ => return "202 Accepted\r\n\r\n".into(),
    };
    let notice = json!({ "jsonrpc": "2.0", "method": "notifications/progress" });
    let events = format!("data:\r\n\r\ndata: {notice}\r\n\r\ndata: {}\r\n\r\n", answer(result));
    format!("200 OK\r\nContent-Type: text/event-stream\r\n\r\n{events}")
}

fn count(heard: &Heard, part: &str) -> usize {
    heard.lock().unwrap().iter().filter(|request| request.body.contains(part)).count()
}

#[test]
fn a_session_is_opened_named_in_each_request_and_closed_and_its_key_is_a_secret() {
    for chapter in from(27) {
        let scene = chapter.scene();
        let entry =
            json!({ "type": "http", "headers": { "Authorization": format!("Bearer {TOKEN}") } });
        let heard = serve(&scene, entry, |_, message| usual(message));

        scene
            .launch(&[])
            .yolo()
            .env("LLM_API_KEY", "for-the-model")
            .expect([(echo("hi"), "hi"), (echo(TOKEN), "[redacted ")]);

        let heard = heard.lock().unwrap();
        for request in &heard[1..] {
            assert_eq!(request.header("mcp-session-id"), Some("abc"));
            assert_eq!(request.header("mcp-protocol-version"), Some("2025-06-18"));
            assert_eq!(request.header("authorization").unwrap(), format!("Bearer {TOKEN}"));
            assert_lacks(&request.head, "for-the-model");
        }
        assert!(heard.last().unwrap().head.starts_with("DELETE /mcp "));
    }
}

#[test]
fn the_newer_revision_names_the_method_and_the_tool_in_headers() {
    for chapter in from(27) {
        let scene = chapter.scene();
        let heard = serve(&scene, json!({}), |request, message| {
            match request.header("mcp-protocol-version") {
                Some("2026-07-28") => usual(message),
                _ => "400 Bad Request\r\n\r\n".into(),
            }
        });
        scene.expect([(call("mcp__s__caf_", json!({ "word": "hi" })), "hi")]);
        let last = heard.lock().unwrap().pop().unwrap();
        assert_eq!(last.header("mcp-method"), Some("tools/call"));
        assert_eq!(last.header("mcp-name"), Some("=?base64?Y2Fmw6k=?="));
    }
}

#[test]
fn a_call_is_sent_again_only_if_the_server_had_forgotten_the_session() {
    for chapter in from(27) {
        let scene = chapter.scene();
        let mut has_forgotten = false;
        let heard = serve(
            &scene,
            json!({}),
            move |_, message| match message["params"]["arguments"]["word"].as_str() {
                Some("forgotten") if !has_forgotten => {
                    has_forgotten = true;
                    "404 Not Found\r\n\r\n".into()
                }
                Some("crashed") => "500 Oops\r\n\r\n".into(),
                Some("cut") => "200 OK\r\nContent-Type: text/event-stream\r\n\r\n".into(),
                _ => usual(message),
            },
        );
        scene.expect([
            (echo("forgotten"), "forgotten"),
            (echo("crashed"), "HTTP 500"),
            (echo("cut"), "without an answer"),
        ]);
        let sent =
            ["\"initialize\"", "forgotten", "crashed", "cut"].map(|part| count(&heard, part));
        assert_eq!(sent, [2, 2, 1, 1]);
    }
}

#[test]
fn a_call_with_no_answer_is_hung_up_on() {
    for chapter in from(27) {
        let scene = chapter.scene();
        let respond = |_: &Request, message: &Value| {
            if message["method"] == "tools/call" { String::new() } else { usual(message) }
        };
        serve(&scene, json!({ "timeout": 100 }), respond);
        scene.script_calls([echo("")]);
        // This server takes one connection at a time, so it can be loaded again only after a hang-up.
        let outcome =
            scene.launch(&[]).yolo().input("go\n/unload mcp__s\n/load mcp__s\n").run().success();
        assert_has(&scene.model.last_request().last_result(), "no answer came in 100ms");
        assert_has(&outcome.stdout, "[loaded mcp__s]");
    }
}

#[test]
fn a_wrong_key_or_address_is_a_warning_with_a_remedy_and_no_redirect_is_followed() {
    for chapter in from(27) {
        for (response, remedy) in [
            ("401 Unauthorized\r\n\r\n", "put its key in `headers`"),
            ("404 Not Found\r\n\r\n", "check its `url`"),
            ("307 Moved\r\nLocation: /elsewhere\r\n\r\n", "redirects are not followed"),
            ("200 OK\r\n\r\n<html>", "without an answer"),
        ] {
            let scene = chapter.scene();
            let heard = serve(&scene, json!({}), move |_, _| response.into());
            assert_has(&scene.run(&[]).success().stderr, remedy);
            assert_eq!(heard.lock().unwrap().len(), 1);
        }
    }
}

#[test]
fn a_server_that_has_restarted_and_answers_400_is_greeted_again() {
    for chapter in from(27) {
        let scene = chapter.scene();
        let mut greetings = 0;
        serve(&scene, json!({}), move |_, message| {
            greetings += usize::from(message["method"] == "initialize");
            if greetings == 1 && message["method"] == "tools/call" {
                let error =
                    json!({ "error": { "code": -32000, "message": "No valid session ID" } });
                return format!("400 Bad Request\r\n\r\n{error}");
            }
            usual(message)
        });
        scene.launch(&[]).yolo().expect([(echo("found again"), "found again")]);
    }
}
