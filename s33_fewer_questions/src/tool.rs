//! A tool, defined once: what the model is told, and what happens when it calls.

pub mod json_schema;
pub mod output;
pub mod schema;
pub mod truncation;

use std::sync::Arc;

use harness_llm::ToolSpec;

use crate::agent::Agent;
use crate::tool::output::ToolResult;
use crate::tool::schema::{Arguments, Schema};
use crate::workspace::Workspace;
use crate::workspace::boundary::Access;

#[derive(Clone)]
pub struct Tool {
    pub spec: ToolSpec,
    pub run: Handler,
    /// The policy goes by this, and not by the tool's name.
    pub access: Access,
    /// What the person is shown when asked about a call.
    pub preview: Preview,
    /// Whether it is normal to call it again and again with the same result.
    pub polls: bool,
    /// What it runs, if that is fixed and not an argument.
    pub command: Option<String>,
    /// The same work as `run`, if it needs only a workspace. That can go to another thread.
    pub on_workspace: Option<WorkspaceHandler>,
}

type Handler = Arc<dyn Fn(&mut Agent, &Arguments) -> ToolResult + Send + Sync>;
pub type WorkspaceHandler = fn(&mut Workspace, &Arguments) -> ToolResult;
type Preview = Arc<dyn Fn(&Workspace, &Arguments) -> Result<String, String> + Send + Sync>;

impl Tool {
    /// For a tool that needs only the workspace.
    pub fn new(
        name: &str,
        description: &str,
        schema: Schema,
        access: Access,
        run: WorkspaceHandler,
    ) -> Tool {
        let tool = Tool::with_agent(name, description, schema, access, move |agent, arguments| {
            run(agent.workspace_mut(), arguments)
        });
        Tool { on_workspace: Some(run), ..tool }
    }

    /// For a tool that needs more. It is handed the agent that calls it.
    pub fn with_agent(
        name: &str,
        description: &str,
        schema: Schema,
        access: Access,
        run: impl Fn(&mut Agent, &Arguments) -> ToolResult + Send + Sync + 'static,
    ) -> Tool {
        let parameters = schema.0;
        let spec = ToolSpec { name: name.into(), description: description.into(), parameters };
        Tool {
            spec,
            run: Arc::new(run),
            access,
            preview: Arc::new(show_arguments),
            polls: false,
            command: None,
            on_workspace: None,
        }
    }

    pub fn previewed_by(
        self,
        preview: impl Fn(&Workspace, &Arguments) -> Result<String, String> + Send + Sync + 'static,
    ) -> Tool {
        Tool { preview: Arc::new(preview), ..self }
    }
}

/// Makes a handler of a method, so that several tools can share one `state`.
pub fn method<T: Send + Sync + 'static>(
    state: &Arc<T>,
    method: fn(&T, &mut Agent, &Arguments) -> ToolResult,
) -> impl Fn(&mut Agent, &Arguments) -> ToolResult + Send + Sync + 'static {
    let state = Arc::clone(state);
    move |agent, arguments| method(&state, agent, arguments)
}

fn show_arguments(_: &Workspace, arguments: &Arguments) -> Result<String, String> {
    Ok(format!("{:#}", arguments.0))
}
