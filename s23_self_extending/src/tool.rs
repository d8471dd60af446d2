//! A tool, defined once: what the model is told, and what happens when it calls.

use harness_llm::{ToolCall, ToolSpec};

use crate::agent::Agent;
use crate::output::ToolResult;
use crate::schema::{Arguments, Schema};
use crate::text;
use crate::workspace::Workspace;

type Handler = Box<dyn Fn(&mut Agent, &Arguments) -> ToolResult + Send + Sync>;
type Preview = Box<dyn Fn(&Workspace, &Arguments) -> Result<String, String> + Send + Sync>;

/// The most that a tool can do. The policy goes by this, and not by the tool's name.
#[derive(Clone, Copy, PartialEq)]
pub enum Access {
    Looks,
    Changes,
    Runs,
}

pub struct Tool {
    pub spec: ToolSpec,
    pub run: Handler,
    pub access: Access,
    /// What the person is shown when asked about a call.
    pub preview: Preview,
    /// Whether it is normal to call it again and again with the same result.
    pub polls: bool,
    /// What it runs, if that is fixed and not an argument.
    pub command: Option<String>,
}

impl Tool {
    pub fn new(
        name: &str,
        description: &str,
        parameters: Schema,
        access: Access,
        run: impl Fn(&mut Workspace, &Arguments) -> ToolResult + Send + Sync + 'static,
    ) -> Tool {
        let run =
            move |agent: &mut Agent, arguments: &Arguments| run(&mut agent.workspace, arguments);
        Tool::with_agent(name, description, parameters, access, run)
    }

    /// For a tool that needs more than the workspace. It is handed the agent that calls it.
    pub fn with_agent(
        name: &str,
        description: &str,
        Schema(parameters): Schema,
        access: Access,
        run: impl Fn(&mut Agent, &Arguments) -> ToolResult + Send + Sync + 'static,
    ) -> Tool {
        let spec = ToolSpec { name: name.into(), description: description.into(), parameters };
        Tool {
            spec,
            run: Box::new(run),
            access,
            preview: Box::new(|_, arguments| Ok(format!("{:#}", arguments.0))),
            polls: false,
            command: None,
        }
    }

    pub fn previewed_by(
        self,
        preview: impl Fn(&Workspace, &Arguments) -> Result<String, String> + Send + Sync + 'static,
    ) -> Tool {
        Tool { preview: Box::new(preview), ..self }
    }

    pub fn check(&self, call: &ToolCall) -> Result<Arguments, String> {
        let ToolSpec { name, parameters, .. } = &self.spec;
        Arguments::check(parameters, call).map_err(|fault| {
            let fault = text::clip(&fault, 300);
            format!("Invalid arguments: {fault}. Call {name} again, as its schema describes.")
        })
    }
}
