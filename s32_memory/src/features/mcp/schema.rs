//! Completes a tool's schema where some vendor insists, since one loose schema fails every request.

use serde_json::{Value, json};

/// With one of these, a schema needs no `type`.
const IN_PLACE_OF_A_TYPE: [&str; 4] = ["$ref", "anyOf", "oneOf", "allOf"];

pub fn complete(schema: &mut Value) {
    if !schema.is_object() {
        *schema = json!({});
    }
    if schema["type"].is_null()
        && IN_PLACE_OF_A_TYPE.iter().all(|keyword| schema.get(keyword).is_none())
    {
        match implied_type(schema) {
            Some(kind) => schema["type"] = kind.into(),
            None => schema["anyOf"] = anything(),
        }
    }
    let may_be_array = schema["type"] == "array"
        || schema["type"].as_array().is_some_and(|kinds| kinds.contains(&json!("array")));
    if may_be_array && schema["items"].is_null() {
        schema["items"] = json!({});
    }
    for (keyword, inner) in schema.as_object_mut().into_iter().flatten() {
        match (keyword.as_str(), inner) {
            ("properties" | "$defs" | "definitions", Value::Object(each)) => {
                each.values_mut().for_each(complete)
            }
            ("items" | "prefixItems", Value::Array(each)) => each.iter_mut().for_each(complete),
            ("anyOf" | "oneOf" | "allOf", Value::Array(each)) => {
                each.iter_mut().filter(|one| one.get("type").is_some()).for_each(complete)
            }
            ("items", one) => complete(one),
            ("additionalProperties", one) if one.get("type").is_some() => complete(one),
            _ => {}
        }
    }
}

fn implied_type(schema: &Value) -> Option<&'static str> {
    if schema.get("properties").is_some() {
        return Some("object");
    }
    if schema.get("items").is_some() {
        return Some("array");
    }
    let kind = |example: &Value| match example {
        Value::String(_) => Some("string"),
        Value::Number(_) => Some("number"),
        Value::Bool(_) => Some("boolean"),
        _ => None,
    };
    let Some(choices) = schema["enum"].as_array() else { return kind(&schema["const"]) };
    kind(choices.first()?).filter(|first| choices.iter().all(|other| kind(other) == Some(first)))
}

/// To guess one type would forbid values that the server takes.
fn anything() -> Value {
    json!([
        { "type": "string" }, { "type": "number" }, { "type": "boolean" }, { "type": "object" },
        { "type": "array", "items": { "type": "string" } },
    ])
}
