//! Checks a manifest that the model wrote, and turns it into a plugin.

use std::collections::HashSet;
use std::time::Duration;

use serde_json::json;

use crate::agent::Agent;
use crate::features::bash;
use crate::os::text;
use crate::plugin::scope::Scope;
use crate::plugin::{Plugin, order};
use crate::session::records::{CommandTool, Manifest};
use crate::tool::schema::{Arguments, Schema};
use crate::tool::{Tool, json_schema};
use crate::workspace::Workspace;
use crate::workspace::boundary::Access;

const MAX_BYTES: usize = 32 * 1024;
const MAX_TOOLS: usize = 16;
const MAX_DEPTH: usize = 16;

pub fn into_plugin(manifest: Manifest) -> Plugin {
    let name = manifest.name.clone();
    let needs = manifest.requires.clone().unwrap_or_default();
    let plugin = Plugin::with(&name, manifest, install);
    Plugin { needs, is_mounted: true, ..plugin }.needing("shell")
}

fn install(scope: &mut Scope, manifest: Manifest) -> Result<(), String> {
    for tool in manifest.tools {
        scope.add_tool(into_tool(tool))?;
    }
    let Some(text) = manifest.prompt else { return Ok(()) };
    // A child has none of these tools, so it is not told of them.
    scope.add_section(order::MOUNTED, &format!("mounted {}", manifest.name), move |agent| {
        if agent.is_lead() { Some(text.clone()) } else { None }
    })
}

fn into_tool(tool: CommandTool) -> Tool {
    let command = tool.command.clone();
    let run = move |agent: &mut Agent, arguments: &Arguments| {
        let timeout = Duration::from_secs(bash::DEFAULT_TIMEOUT_S);
        let mut script = agent.workspace().script(&command, timeout);
        // On standard input, where the shell never reads them as code.
        script.input = Some(format!("{}\n", arguments.0));
        bash::report(agent, script)
    };
    let command = tool.command.clone();
    // Show the input as a comment, since an "always" also covers this text given to `bash`.
    let preview = move |_: &Workspace, arguments: &Arguments| {
        Ok(format!("# input: {}\n{command}", arguments.0))
    };
    let schema = Schema(tool.parameters);
    let built = Tool::with_agent(&tool.name, &tool.description, schema, Access::Runs, run);
    Tool { command: Some(tool.command), ..built.previewed_by(preview) }
}

pub fn schema() -> Schema {
    let parameters = json!({ "type": "object", "description": "A JSON Schema of type object" });
    let tool = Schema::object()
        .required("name", Schema::text("A name that no tool has"))
        .required("description", Schema::text("What it does"))
        .required("parameters", Schema(parameters))
        .required("command", Schema::text("Bash that reads the arguments as JSON on stdin"));
    Schema::object()
        .required("name", Schema::text("A name that no plugin has"))
        .required("tools", Schema::list(tool))
        .optional("prompt", Schema::text("Text to add to your system prompt"))
        .optional("requires", Schema::list(Schema::text("A service that it needs")))
}

/// Checks all that can be checked without the harness.
pub fn parse(arguments: &Arguments) -> Result<Manifest, String> {
    if arguments.0.to_string().len() > MAX_BYTES || json_schema::depth(&arguments.0) > MAX_DEPTH {
        return Err(format!("it is over 32 KiB, or nested over {MAX_DEPTH} deep"));
    }
    let manifest: Manifest =
        serde_json::from_value(arguments.0.clone()).map_err(|error| error.to_string())?;
    check_name(&manifest.name)?;
    let is_empty = manifest.tools.is_empty() && manifest.prompt.is_none();
    if is_empty || manifest.tools.len() > MAX_TOOLS {
        return Err(format!("it needs a prompt or tools, and at most {MAX_TOOLS} of those"));
    }
    let mut names = HashSet::new();
    for tool in &manifest.tools {
        check_tool(tool)?;
        if !names.insert(&tool.name) {
            return Err(format!("two tools are named `{}`", tool.name));
        }
    }
    Ok(manifest)
}

fn check_tool(tool: &CommandTool) -> Result<(), String> {
    let name = &tool.name;
    check_name(name)?;
    if tool.description.trim().is_empty() || tool.command.trim().is_empty() {
        return Err(format!("`{name}` has an empty description or command"));
    }
    if tool.parameters["type"] != "object" {
        return Err(format!("the parameters of `{name}` must have the type object"));
    }
    // Check the schema now. A bad one fails every request, even the one to unmount it.
    json_schema::check_schema(&tool.parameters)
        .map_err(|why| format!("in the parameters of `{name}`, {why}"))
}

fn check_name(name: &str) -> Result<(), String> {
    if text::is_plain_name(name, 64) {
        return Ok(());
    }
    Err(format!("the name `{}` is not 1 to 64 letters, digits, `-` or `_`", text::clip(name, 80)))
}

/// All that the person is agreeing to.
pub fn describe(manifest: &Manifest) -> String {
    let mut text = format!("plugin {}", manifest.name);
    for tool in &manifest.tools {
        text += &format!("\ntool {} ({}) runs:\n{}", tool.name, tool.description, tool.command);
    }
    if let Some(prompt) = &manifest.prompt {
        text += &format!("\nadds to the prompt:\n{prompt}");
    }
    text
}
