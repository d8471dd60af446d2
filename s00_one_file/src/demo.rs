//! Runs this very program against a scripted server on loopback, and shows all that passes.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::path::Path;
use std::process::{self, Command, Stdio};
use std::sync::mpsc::{self, Sender};
use std::{env, fs, thread};

use serde_json::{Value, json};

use crate::Result;

const TASK: &str = "How many things are on todo.txt?";
const WIDTH: usize = 100;

pub fn run() -> Result<()> {
    let listener = TcpListener::bind("127.0.0.1:0")?;
    let url = format!("http://{}/v1", listener.local_addr()?);
    let (record, exchanges) = mpsc::channel();
    thread::spawn(move || serve(&listener, &record));

    let folder = env::temp_dir().join(format!("harness-demo-{}", process::id()));
    fs::create_dir(&folder).map_err(|error| format!("cannot make {folder:?}: {error}"))?;
    let screen = run_in(&folder, &url);
    fs::remove_dir_all(&folder)?;

    let wire: String = exchanges.try_iter().collect();
    // A reader that has gone, as `head` does, is no failure.
    let _ = write!(io::stdout(), "== What you see\n$ s00 {TASK:?}\n{}{wire}", screen?);
    Ok(())
}

/// Runs the agent with none of the reader's settings, answers yes, and returns what it printed.
fn run_in(folder: &Path, url: &str) -> Result<String> {
    fs::write(folder.join("todo.txt"), "fix the test\nwrite the docs\nrelease\n")?;
    let (keyboard, mut typing) = io::pipe()?;
    typing.write_all(b"y\n")?;
    drop(typing);
    let output = Command::new(env::current_exe()?)
        .arg(TASK)
        .env_clear()
        .env("PATH", env::var_os("PATH").unwrap_or_default())
        .envs([("LLM_BASE_URL", url), ("LLM_MODEL", "scripted"), ("LLM_API_KEY", "demo-key")])
        .current_dir(folder)
        .stdin(keyboard)
        .stderr(Stdio::inherit())
        .output()?;
    if !output.status.success() {
        return Err("the agent failed in its demo".into());
    }
    // A terminal would have echoed the answer.
    Ok(String::from_utf8_lossy(&output.stdout).replace("[y/N] ", "[y/N] y\n"))
}

/// The script. Its answer is made from the result that it is sent, as a model's would be.
fn reply_to(request: &Value) -> (&'static str, Value) {
    let call = json!({ "id": "call_1", "type": "function", "function": {
        "name": "bash",
        "arguments": json!({ "command": "grep -c . todo.txt" }).to_string(),
    }});
    let asking = json!({ "role": "assistant", "content": null, "tool_calls": [call] });
    let reply = |message: Value, reason: &str| {
        ("200 OK", json!({ "choices": [{ "message": message, "finish_reason": reason }] }))
    };
    match request["messages"].as_array().map_or(&[][..], Vec::as_slice) {
        [.., last] if last["role"] == "user" => reply(asking, "tool_calls"),
        [.., before, last] if *before == asking && last["tool_call_id"] == "call_1" => {
            let count = last["content"].as_str().and_then(|text| text.lines().next());
            let text = format!("There are {} things to do.", count.unwrap_or_default());
            reply(json!({ "role": "assistant", "content": text }), "stop")
        }
        _ => {
            let why = "a tool message must follow its call, and give the call's id";
            ("400 Bad Request", json!({ "error": { "message": why } }))
        }
    }
}

fn serve(listener: &TcpListener, record: &Sender<String>) -> io::Result<()> {
    for number in 1.. {
        let (mut connection, _) = listener.accept()?;
        let (head, request) = read_request(&connection)?;
        let (status, reply) = reply_to(&request);
        let _ = record.send(format!(
            "\n== Request {number}\n{head}\n{}\n\n== Response {number}\nHTTP/1.1 {status}\n\n{}\n",
            lay_out(&request, 0, 0),
            lay_out(&reply, 0, 0),
        ));
        let body = reply.to_string();
        let headers = format!("content-type: application/json\r\ncontent-length: {}", body.len());
        write!(connection, "HTTP/1.1 {status}\r\n{headers}\r\nconnection: close\r\n\r\n{body}")?;
    }
    Ok(())
}

/// Returns the lines of the head that our program chose, and the body.
fn read_request(connection: &TcpStream) -> io::Result<(String, Value)> {
    let mut reader = BufReader::new(connection);
    let (mut head, mut length) = (String::new(), 0);
    for line in reader.by_ref().lines() {
        let line = line?;
        match line.split_once(": ") {
            Some(("content-length", value)) => length = value.parse().unwrap_or(0),
            Some(("host" | "accept" | "user-agent", _)) => {}
            _ if line.is_empty() => break,
            _ => head += &format!("{line}\n"),
        }
    }
    Ok((head, serde_json::from_reader(reader.take(length))?))
}

/// JSON with a line break only where a value does not fit, after `taken` columns of its line.
fn lay_out(value: &Value, indent: usize, taken: usize) -> String {
    let (compact, inner) = (value.to_string(), indent + 2);
    if taken + compact.len() <= WIDTH {
        return compact;
    }
    let mut parts = Vec::new();
    let (open, close) = match value {
        Value::Array(items) => {
            parts.extend(items.iter().map(|item| lay_out(item, inner, inner)));
            ('[', ']')
        }
        Value::Object(fields) => {
            for (name, field) in fields {
                parts.push(format!("{name:?}: {}", lay_out(field, inner, inner + name.len() + 4)));
            }
            ('{', '}')
        }
        _ => return compact,
    };
    let margin = " ".repeat(indent);
    format!("{open}\n{margin}  {}\n{margin}{close}", parts.join(&format!(",\n{margin}  ")))
}
