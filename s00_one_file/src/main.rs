//! A whole coding agent: ask the model, run the commands that it asks for, and ask it again.

mod demo;

use std::io::{self, Write};
use std::process::{Command, ExitCode};
use std::{env, error::Error};

use serde_json::{Value, json};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

fn main() -> ExitCode {
    let words: Vec<String> =
        env::args_os().skip(1).map(|word| word.display().to_string()).collect();
    let task = words.join(" ");
    let outcome = if task == "--demo" { demo::run() } else { run_agent(&task) };
    if let Err(error) = outcome {
        let _ = writeln!(io::stderr(), "error: {error}");
        return ExitCode::FAILURE;
    }
    ExitCode::SUCCESS
}

fn run_agent(task: &str) -> Result<()> {
    if task.trim().is_empty() || task.starts_with('-') {
        return Err("give a task, as in: s00 \"Which files are here?\", or try: s00 --demo".into());
    }
    let mut messages = vec![
        json!({ "role": "system", "content": "You are a coding agent. Use bash to do the task." }),
        json!({ "role": "user", "content": task }),
    ];
    loop {
        let reply = call_model(&messages)?;
        let text = reply["content"].as_str().unwrap_or_default();
        if !text.is_empty() {
            writeln!(io::stdout(), "{text}")?;
        }
        let calls = reply["tool_calls"].as_array().cloned().unwrap_or_default();
        if calls.is_empty() {
            return Ok(());
        }
        messages.push(reply);
        for call in calls {
            let result = run_tool(&call["function"])?;
            messages.push(json!({ "role": "tool", "tool_call_id": call["id"], "content": result }));
        }
    }
}

/// Sends the whole conversation, and returns the model's next message.
fn call_model(messages: &[Value]) -> Result<Value> {
    let bash = json!({ "type": "function", "function": {
        "name": "bash",
        "description": "Runs a shell command, and returns what it prints.",
        "parameters": {
            "type": "object",
            "properties": { "command": { "type": "string" } },
            "required": ["command"],
        },
    }});
    let url = format!("{}/chat/completions", setting("LLM_BASE_URL")?.trim_end_matches('/'));
    let body = json!({ "model": setting("LLM_MODEL")?, "tools": [bash], "messages": messages });

    #[allow(deprecated, reason = "for HTTPS: ring is not post-quantum, but builds quickly")]
    let _ = rustls::crypto::ring::default_provider().install_default();
    // Otherwise ureq would drop the body of an error, in which the server says what is wrong.
    let mut request = ureq::post(&url).config().http_status_as_error(false).build();
    if let Ok(key) = setting("LLM_API_KEY") {
        request = request.header("Authorization", format!("Bearer {key}"));
    }
    let sent = request.content_type("application/json").send(body.to_string());
    let mut response = sent.map_err(|error| format!("cannot reach {url}: {error}"))?;

    let text = response.body_mut().read_to_string()?;
    let answer: Value = serde_json::from_str(&text).unwrap_or_default();
    let message = &answer["choices"][0]["message"];
    if !message.is_object() {
        return Err(format!("{url} sent no reply, but {}: {text}", response.status()).into());
    }
    Ok(message.clone())
}

/// Returns what to tell the model. A bad call or a refusal is an answer too.
fn run_tool(function: &Value) -> Result<String> {
    let arguments = function["arguments"].as_str().unwrap_or_default();
    let arguments: Value = serde_json::from_str(arguments).unwrap_or_default();
    if function["name"] != "bash" {
        return Ok("Error: the only tool is bash.".into());
    }
    let Some(command) = arguments["command"].as_str() else {
        return Ok("Error: the arguments must be JSON, with the string `command`.".into());
    };
    // `{:?}` escapes control characters, with which a command could hide a part of itself.
    write!(io::stdout(), "Run {command:?}? [y/N] ")?;
    io::stdout().flush()?;
    let mut answer = String::new();
    // If the answer cannot be read it stays empty, which is a no.
    let _ = io::stdin().read_line(&mut answer);
    if !["y", "yes"].contains(&answer.trim().to_lowercase().as_str()) {
        return Ok("Error: the user did not allow this command.".into());
    }
    let output = Command::new("bash").args(["-c", command]).env_remove("LLM_API_KEY").output();
    let output = output.map_err(|error| format!("cannot run bash: {error}"))?;
    let printed = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
    Ok(format!("{printed}[{}]", output.status))
}

fn setting(name: &str) -> Result<String> {
    match env::var(name) {
        Ok(value) if !value.trim().is_empty() => Ok(value.trim().into()),
        _ => Err(format!("{name} is not set; export it, or try: s00 --demo").into()),
    }
}
