//! A tool's parameters. The model is shown a JSON Schema, and its arguments are
//! checked against that same schema, so the two cannot drift apart.

use harness_llm::ToolCall;
use serde_json::{Value, json};

pub struct Schema(pub Value);

impl Schema {
    pub fn object() -> Schema {
        Schema(json!({ "type": "object", "properties": {}, "additionalProperties": false }))
    }

    pub fn text(description: &str) -> Schema {
        Schema(json!({ "type": "string", "description": description }))
    }

    pub fn one_of(choices: &[&str]) -> Schema {
        Schema(json!({ "type": "string", "enum": choices }))
    }

    pub fn integer(description: &str, minimum: u64, maximum: u64) -> Schema {
        let mut schema = json!({ "type": "integer", "minimum": minimum, "maximum": maximum });
        schema["description"] = description.into();
        Schema(schema)
    }

    pub fn list(item: Schema) -> Schema {
        Schema(json!({ "type": "array", "items": item.0 }))
    }

    pub fn optional(mut self, name: &str, field: Schema) -> Schema {
        self.0["properties"][name] = field.0;
        self
    }

    pub fn required(mut self, name: &str, field: Schema) -> Schema {
        match &mut self.0["required"] {
            Value::Array(names) => names.push(name.into()),
            none => *none = json!([name]),
        }
        self.optional(name, field)
    }
}

/// Arguments that fit their schema, so a handler need not check them again.
pub struct Arguments(pub Value);

impl Arguments {
    pub fn check(schema: &Value, call: &ToolCall) -> Result<Arguments, String> {
        let fields = call
            .parse_arguments()
            .map_err(|error| format!("they are not a JSON object ({error})"))?;
        let arguments = Value::Object(fields);
        check(schema, &arguments, "")?;
        Ok(Arguments(arguments))
    }

    /// For a field that the schema requires.
    pub fn text(&self, name: &str) -> &str {
        self.optional_text(name).unwrap_or_default()
    }

    pub fn optional_text(&self, name: &str) -> Option<&str> {
        self.0[name].as_str()
    }

    pub fn integer(&self, name: &str) -> Option<u64> {
        self.0[name].as_f64().map(|number| number as u64)
    }
}

/// `name` says where `value` is among the arguments.
fn check(schema: &Value, value: &Value, name: &str) -> Result<(), String> {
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
        check(&schema["items"], item, &format!("{name}[{index}]"))?;
    }
    let inside =
        |field: &str| if name.is_empty() { field.into() } else { format!("{name}.{field}") };
    for field in schema["required"].as_array().into_iter().flatten().filter_map(Value::as_str) {
        if value[field].is_null() {
            return Err(format!("`{}` is required", inside(field)));
        }
    }
    for (field, value) in value.as_object().into_iter().flatten() {
        match schema["properties"].get(field) {
            // Models often send null for an option that they do not want.
            _ if value.is_null() => {}
            Some(schema) => check(schema, value, &inside(field))?,
            None if schema["additionalProperties"] == false => {
                return Err(format!("`{}` is not a parameter", inside(field)));
            }
            None => {}
        }
    }
    Ok(())
}
