//! A tool's parameters. The model is shown a JSON Schema, and its arguments are
//! checked against that same schema, so the two cannot drift apart.

use harness_llm::{ToolCall, ToolSpec};
use serde_json::{Value, json};

use crate::os::text;
use crate::tool::json_schema;

pub struct Schema(pub Value);

impl Schema {
    pub fn object() -> Schema {
        Schema(json!({ "type": "object", "properties": {}, "additionalProperties": false }))
    }

    pub fn text(description: &str) -> Schema {
        Schema(json!({ "type": "string", "description": description }))
    }

    pub fn integer(description: &str, minimum: u64, maximum: u64) -> Schema {
        let mut schema = json!({ "type": "integer", "minimum": minimum, "maximum": maximum });
        schema["description"] = description.into();
        Schema(schema)
    }

    pub fn boolean(description: &str) -> Schema {
        Schema(json!({ "type": "boolean", "description": description }))
    }

    pub fn one_of(choices: &[&str]) -> Schema {
        Schema(json!({ "type": "string", "enum": choices }))
    }

    pub fn list(item: Schema) -> Schema {
        Schema(json!({ "type": "array", "items": item.0 }))
    }

    pub fn optional(mut self, name: &str, field: Schema) -> Schema {
        self.0["properties"][name] = field.0;
        self
    }

    pub fn required(mut self, name: &str, field: Schema) -> Schema {
        match self.0["required"].as_array_mut() {
            Some(names) => names.push(name.into()),
            None => self.0["required"] = json!([name]),
        }
        self.optional(name, field)
    }
}

/// Arguments that fit their schema, so a handler need not check them again.
pub struct Arguments(pub Value);

impl Arguments {
    pub fn check(spec: &ToolSpec, call: &ToolCall) -> Result<Arguments, String> {
        let refuse = |fault: String| {
            let fault = text::clip(&fault, 300);
            let (name, all) = (&spec.name, json_schema::describe(&spec.parameters));
            format!("Invalid arguments: {fault}. Call {name} again. Its parameters: {all}.")
        };
        let mut arguments = match call.parse_arguments() {
            Ok(fields) => Value::Object(fields),
            Err(error) => return Err(refuse(format!("they are not a JSON object ({error})"))),
        };
        // It also corrects what can mean only one thing, such as "2" for an integer.
        json_schema::check(&spec.parameters, &mut arguments).map_err(refuse)?;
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
        self.0[name].as_u64()
    }

    pub fn is_true(&self, name: &str) -> bool {
        self.0[name] == true
    }
}
