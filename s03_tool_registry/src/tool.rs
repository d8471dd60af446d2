//! A tool, defined once: what the model is told, and what happens when it calls.

pub mod json_schema;
pub mod output;
pub mod schema;

use harness_llm::ToolSpec;

use crate::tool::output::ToolResult;
use crate::tool::schema::{Arguments, Schema};
use crate::workspace::Workspace;

#[derive(Clone)]
pub struct Tool {
    pub spec: ToolSpec,
    pub run: Handler,
}

type Handler = fn(&mut Workspace, &Arguments) -> ToolResult;

impl Tool {
    pub fn new(name: &str, description: &str, schema: Schema, run: Handler) -> Tool {
        let parameters = schema.0;
        let spec = ToolSpec { name: name.into(), description: description.into(), parameters };
        Tool { spec, run }
    }
}
