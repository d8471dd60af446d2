//! Checks a JSON value against a schema, corrects what can mean only one thing, and names the first place where it does not fit.

use serde_json::{Map, Value, json};

/// First mends what can mean only one thing, such as `"2"` for an integer.
pub fn check(schema: &Value, value: &mut Value) -> Result<(), String> {
    mend(schema, value);
    check_at(schema, value, "")
}

/// `name` says where `value` is in the whole.
fn check_at(schema: &Value, value: &Value, name: &str) -> Result<(), String> {
    // These change what the keywords below mean. Whoever wrote them must do the checking.
    if schema["type"].is_array()
        || ["patternProperties", "prefixItems", "nullable"]
            .iter()
            .any(|keyword| schema.get(keyword).is_some())
    {
        return Ok(());
    }
    let kind = schema["type"].as_str().unwrap_or_default();
    let fits = match kind {
        "string" => value.is_string(),
        "integer" => value.as_f64().is_some_and(|number| number.fract() == 0.0),
        "number" => value.is_number(),
        "boolean" => value.is_boolean(),
        "object" => value.is_object(),
        "array" => value.is_array(),
        _ => true,
    };
    if !fits {
        return Err(format!("`{name}` must be of type {kind}"));
    }
    if schema["enum"].as_array().is_some_and(|choices| !choices.contains(value)) {
        return Err(format!("`{name}` must be one of {}", schema["enum"]));
    }
    if let Some(number) = value.as_f64() {
        if schema["minimum"].as_f64().is_some_and(|minimum| number < minimum) {
            return Err(format!("`{name}` must be at least {}", schema["minimum"]));
        }
        if schema["maximum"].as_f64().is_some_and(|maximum| number > maximum) {
            return Err(format!("`{name}` must be at most {}", schema["maximum"]));
        }
    }
    for (index, item) in value.as_array().into_iter().flatten().enumerate() {
        check_at(&schema["items"], item, &format!("{name}[{index}]"))?;
    }
    let inside =
        |field: &str| if name.is_empty() { field.into() } else { format!("{name}.{field}") };
    for field in schema["required"].as_array().into_iter().flatten().filter_map(Value::as_str) {
        let property = &schema["properties"][field];
        let may_be_null = !property["type"].is_string()
            || property["type"] == "null"
            || property["nullable"] == true;
        if value.get(field).is_none_or(|given| given.is_null() && !may_be_null) {
            return Err(format!("`{}` is required", inside(field)));
        }
    }
    for (field, value) in value.as_object().into_iter().flatten() {
        // Null is a common way to leave out an option.
        if value.is_null() {
            continue;
        }
        if let Some(schema) = schema["properties"].get(field) {
            check_at(schema, value, &inside(field))?;
        } else if schema["additionalProperties"] == false {
            return Err(format!("`{}` is not a parameter", inside(field)));
        }
    }
    Ok(())
}

/// A number is never made into text: `1.10` would become `1.1`.
fn mend(schema: &Value, value: &mut Value) {
    if let Some(text) = value.as_str()
        && schema["type"].as_str().is_some_and(|kind| kind != "string")
        && let Ok(unquoted) = serde_json::from_str(text)
    {
        *value = unquoted;
    }
    // To JSON Schema, 2.0 is an integer too.
    if schema["type"] == "integer"
        && let Some(number) = value.as_f64()
        && value.is_f64()
        && number == (number as i64) as f64
    {
        *value = json!(number as i64);
    }
    for item in value.as_array_mut().into_iter().flatten() {
        mend(&schema["items"], item);
    }
    for (name, field) in value.as_object_mut().into_iter().flatten() {
        mend(&schema["properties"][name], field);
    }
}

/// An object's fields in one line, such as `path (string), limit (integer, optional)`.
pub fn describe(schema: &Value) -> String {
    let mut fields = Vec::new();
    for (name, field) in schema["properties"].as_object().into_iter().flatten() {
        let mut kind = field["type"].as_str().unwrap_or("any").to_string();
        if field["items"]["properties"].is_object() {
            kind += &format!(" of {{{}}}", describe(&field["items"]));
        }
        if !schema["required"].as_array().is_some_and(|names| names.contains(&json!(name))) {
            kind += ", optional";
        }
        fields.push(format!("{name} ({kind})"));
    }
    if fields.is_empty() { "none".into() } else { fields.join(", ") }
}

/// Checks a schema itself: it may use only what `check` understands, and must use it rightly.
pub fn check_schema(schema: &Value) -> Result<(), String> {
    const TYPES: [&str; 6] = ["string", "integer", "number", "boolean", "array", "object"];
    if !TYPES.iter().any(|kind| schema["type"] == *kind) {
        return Err(format!("each `type` must be one of {}", TYPES.join(", ")));
    }
    for (keyword, value) in schema.as_object().into_iter().flatten() {
        let is_field = |name: &Value| {
            name.as_str().is_some_and(|name| schema["properties"].get(name).is_some())
        };
        let is_sound = match keyword.as_str() {
            "type" | "default" | "items" => true,
            "description" | "title" => value.is_string(),
            "minimum" | "maximum" => value.is_number(),
            "additionalProperties" => value.is_boolean(),
            "properties" => value.is_object(),
            "enum" => value.as_array().is_some_and(|choices| !choices.is_empty()),
            "required" => value.as_array().is_some_and(|names| names.iter().all(is_field)),
            _ => return Err(format!("`{keyword}` is not supported; leave it out")),
        };
        if !is_sound {
            return Err(format!("`{keyword}` cannot be {value}"));
        }
    }
    if schema["type"] == "array" || schema.get("items").is_some() {
        check_schema(&schema["items"]).map_err(|why| format!("in `items`, {why}"))?;
    }
    schema["properties"].as_object().into_iter().flat_map(Map::values).try_for_each(check_schema)
}

/// How deeply a value is nested.
pub fn depth(value: &Value) -> usize {
    let deepest = match value {
        Value::Array(items) => items.iter().map(depth).max(),
        Value::Object(fields) => fields.values().map(depth).max(),
        _ => None,
    };
    1 + deepest.unwrap_or(0)
}
