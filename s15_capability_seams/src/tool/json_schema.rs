//! Checks a JSON value against a schema, corrects what can mean only one thing, and names the first place where it does not fit.

use serde_json::{Value, json};

/// First mends what can mean only one thing, such as `"2"` for an integer.
pub fn check(schema: &Value, value: &mut Value) -> Result<(), String> {
    mend(schema, value);
    check_at(schema, value, "")
}

/// `name` says where `value` is in the whole.
fn check_at(schema: &Value, value: &Value, name: &str) -> Result<(), String> {
    let kind = schema["type"].as_str().unwrap_or_default();
    let fits = match kind {
        "string" => value.is_string(),
        "integer" => value.as_f64().is_some_and(|number| number.fract() == 0.0),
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
        if value[field].is_null() {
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
