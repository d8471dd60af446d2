//! A tool, defined once: what the model is told, and what happens when it calls.

use harness_llm::{ToolCall, ToolSpec};

use crate::output::ToolResult;
use crate::schema::{Arguments, Schema};
use crate::text;
use crate::workspace::Workspace;

type Handler = Box<dyn Fn(&mut Workspace, &Arguments) -> ToolResult>;

pub struct Tool {
    pub spec: ToolSpec,
    pub run: Handler,
}

impl Tool {
    pub fn new(
        name: &str,
        description: &str,
        Schema(parameters): Schema,
        run: impl Fn(&mut Workspace, &Arguments) -> ToolResult + 'static,
    ) -> Tool {
        let spec = ToolSpec { name: name.into(), description: description.into(), parameters };
        Tool { spec, run: Box::new(run) }
    }

    pub fn check(&self, call: &ToolCall) -> Result<Arguments, String> {
        let ToolSpec { name, parameters, .. } = &self.spec;
        Arguments::check(parameters, call).map_err(|fault| {
            let fault = text::clip(&fault, 300);
            format!("Invalid arguments: {fault}. Call {name} again, as its schema describes.")
        })
    }
}
