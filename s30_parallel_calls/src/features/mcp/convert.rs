//! From a server's words to ours. Nothing that it sends is assumed to be well formed.

use harness_llm::ToolSpec;
use serde_json::{Value, json};

use crate::features::mcp::schema;
use crate::secrets::Secrets;
use crate::tool::json_schema;
use crate::tool::output::ToolResult;

const MAX_SCHEMA_DEPTH: usize = 32;

/// Fails for a tool that the model's API would refuse, and with it every request.
pub fn spec(name: &str, definition: &Value, secrets: &Secrets) -> Result<ToolSpec, String> {
    let mut description =
        secrets.redact(definition["description"].as_str().unwrap_or_default().into());
    if let Some(own_name) = definition["name"].as_str().filter(|own_name| !own_name.is_ascii()) {
        description = format!("{}: {description}", secrets.redact(own_name.into()));
    }
    if definition["execution"]["taskSupport"] == "required" {
        return Err("it runs only as a task, which we do not speak".into());
    }
    let schema = secrets.redact(definition["inputSchema"].to_string());
    let mut parameters: Value = serde_json::from_str(&schema).unwrap_or_default();
    if (parameters.is_object() || definition["inputSchema"].is_null())
        && parameters["type"].is_null()
    {
        parameters["type"] = "object".into();
    }
    if parameters["type"] != "object" || json_schema::depth(&parameters) > MAX_SCHEMA_DEPTH {
        return Err(format!("its schema must be of an object, at most {MAX_SCHEMA_DEPTH} deep"));
    }
    // Some APIs refuse these at the top. The model can read them as text, and the server checks them.
    for keyword in ["oneOf", "anyOf", "allOf"] {
        if let Some(rule) = parameters.as_object_mut().and_then(|schema| schema.remove(keyword)) {
            description += &format!("\nThe arguments must also fit {}", json!({ keyword: rule }));
        }
    }
    if parameters["properties"].is_null() {
        parameters["properties"] = json!({});
    }
    schema::complete(&mut parameters);
    Ok(ToolSpec { name: name.into(), description, parameters })
}

pub fn result(answer: &Value) -> ToolResult {
    let blocks = answer["content"].as_array().into_iter().flatten();
    let mut text = blocks.map(block_text).collect::<Vec<_>>().join("\n");
    if let Some(structured) = answer.get("structuredContent").filter(|data| !data.is_null()) {
        // The text should be a copy of the data, but may be only a remark about it.
        if !repeats(&text, structured) {
            text = format!("{text}\n{structured}").trim_start().into();
        }
    } else if !answer["content"].is_array() {
        return Err(format!("The server gave no result that this harness can use: {answer}"));
    } else if text.is_empty() {
        text = "[no output]".into();
    }
    if answer["isError"] == true { Err(text) } else { Ok(text.into()) }
}

/// Whether `text` is `data` as JSON, or is its only value.
fn repeats(text: &str, data: &Value) -> bool {
    let parsed: Option<Value> = serde_json::from_str(text).ok();
    let is_same = |value: &Value| value == text || Some(value) == parsed.as_ref();
    is_same(data)
        || data.as_object().is_some_and(|data| data.len() == 1 && data.values().all(is_same))
}

fn block_text(block: &Value) -> String {
    if let Some(text) = block["text"].as_str().or(block["resource"]["text"].as_str()) {
        return text.into();
    }
    match block["uri"].as_str() {
        Some(uri) => format!("[a link to {uri}]"),
        None => format!("[left out: content of type {}, which is not text]", block["type"]),
    }
}
