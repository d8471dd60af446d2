//! Your agent. It can post JSON to a server, and the rest is yours to write: begin with stage 1.

use std::env;
use std::error::Error;
use std::process::ExitCode;

use serde_json::{Value, json};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

fn main() -> ExitCode {
    #[allow(deprecated, reason = "for HTTPS: ring is not post-quantum, but builds quickly")]
    let _ = rustls::crypto::ring::default_provider().install_default();
    match run(env::args().skip(1).collect()) {
        Ok(status) => status,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
    }
}

fn run(arguments: Vec<String>) -> Result<ExitCode> {
    eprintln!("started with {arguments:?}");
    // This body says nothing to the model. Run the check, and it will tell you what is missing.
    let response = post(&json!({ "model": setting("LLM_MODEL")? }))?;
    println!("{response:#}");
    Ok(ExitCode::SUCCESS)
}

/// Sends a request's body to the model's server, and returns the response's body.
fn post(body: &Value) -> Result<Value> {
    let url = format!("{}/chat/completions", setting("LLM_BASE_URL")?.trim_end_matches('/'));
    // Otherwise ureq would drop the body of an error, in which the server says what is wrong.
    let mut request = ureq::post(&url).config().http_status_as_error(false).build();
    if let Ok(key) = setting("LLM_API_KEY") {
        request = request.header("Authorization", format!("Bearer {key}"));
    }
    let sent = request.content_type("application/json").send(body.to_string());
    let mut response = sent.map_err(|error| format!("cannot reach {url}: {error}"))?;
    let text = response.body_mut().read_to_string()?;
    if !response.status().is_success() {
        return Err(format!("{url} answered {}: {text}", response.status()).into());
    }
    Ok(serde_json::from_str(&text)?)
}

fn setting(name: &str) -> Result<String> {
    Ok(env::var(name).map_err(|_| format!("{name} is not set"))?)
}
