//! A plugin that is only data. Its tools are shell commands, so it can do nothing that `bash` cannot.

use std::collections::HashSet;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use crate::plugin::Plugin;
use crate::schema::{Arguments, Schema};
use crate::scope::Scope;
use crate::shell::Script;
use crate::tool::{Access, Tool};
use crate::workspace::Workspace;
use crate::{builtin, text};

const MAX_BYTES: usize = 32 * 1024;
const MAX_TOOLS: usize = 16;
const MAX_DEPTH: usize = 16;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Manifest {
    pub name: String,
    pub tools: Vec<CommandTool>,
    pub prompt: Option<String>,
    pub requires: Option<Vec<String>>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct CommandTool {
    pub name: String,
    description: String,
    parameters: Value,
    command: String,
}

impl Manifest {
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
        if arguments.0.to_string().len() > MAX_BYTES || depth(&arguments.0) > MAX_DEPTH {
            return Err(format!("it is over 32 KiB, or nested over {MAX_DEPTH} deep"));
        }
        let manifest = Manifest::deserialize(&arguments.0).map_err(|error| error.to_string())?;
        check_name(&manifest.name)?;
        if manifest.tools.len() > MAX_TOOLS
            || (manifest.tools.is_empty() && manifest.prompt.is_none())
        {
            return Err(format!("it needs a prompt or tools, and at most {MAX_TOOLS} of those"));
        }
        let mut names = HashSet::new();
        for CommandTool { name, description, parameters, command } in &manifest.tools {
            check_name(name)?;
            if !names.insert(name) {
                return Err(format!("two tools are named `{name}`"));
            }
            if description.trim().is_empty() || command.trim().is_empty() {
                return Err(format!("`{name}` has an empty description or command"));
            }
            if parameters["type"] != "object" {
                return Err(format!("the parameters of `{name}` must have the type object"));
            }
            check_schema(parameters)
                .map_err(|why| format!("in the parameters of `{name}`, {why}"))?;
        }
        Ok(manifest)
    }

    /// All that the person is agreeing to.
    pub fn describe(&self) -> String {
        let tool = |tool: &CommandTool| {
            format!("\ntool {} ({}) runs:\n{}", tool.name, tool.description, tool.command)
        };
        let prompt = self.prompt.as_ref().map(|text| format!("\nadds to the prompt:\n{text}"));
        format!(
            "plugin {}{}{}",
            self.name,
            self.tools.iter().map(tool).collect::<String>(),
            prompt.unwrap_or_default()
        )
    }

    pub fn into_plugin(self) -> Plugin {
        let Manifest { name, tools, prompt, requires } = self;
        let section = format!("mounted {name}");
        let setup = move |scope: &mut Scope| {
            tools.iter().try_for_each(|tool| scope.tool(tool.clone().into_tool()))?;
            let Some(text) = prompt.clone() else { return Ok(()) };
            scope.section(
                90,
                &section,
                Box::new(move |agent| agent.is_lead().then(|| text.clone())),
            )
        };
        let needs = requires.unwrap_or_default();
        Plugin { needs, is_mounted: true, ..Plugin::new(&name, setup) }.needing("shell")
    }
}

impl CommandTool {
    fn into_tool(self) -> Tool {
        let CommandTool { name, description, parameters, command } = self;
        let (to_run, to_show) = (command.clone(), command.clone());
        let run = move |workspace: &mut Workspace, arguments: &Arguments| {
            let script =
                workspace.script(&to_run, Duration::from_secs(builtin::bash::DEFAULT_TIMEOUT_S));
            // On standard input, where the shell never reads them as code.
            builtin::bash::report(
                workspace,
                Script { input: Some(format!("{}\n", arguments.0)), ..script },
            )
        };
        // A comment, since an "always" for this text would cover the same text given to `bash`.
        let preview = move |_: &Workspace, arguments: &Arguments| {
            Ok(format!("# input: {}\n{to_show}", arguments.0))
        };
        let tool = Tool::new(&name, &description, Schema(parameters), Access::Runs, run);
        Tool { command: Some(command), ..tool.previewed_by(preview) }
    }
}

fn check_name(name: &str) -> Result<(), String> {
    let is_plain = name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(&byte));
    if is_plain && (1..=64).contains(&name.len()) {
        return Ok(());
    }
    Err(format!("the name `{}` is not 1 to 64 letters, digits, `-` or `_`", text::clip(name, 80)))
}

/// A schema that the server refuses would fail every request, the one to unmount it too.
fn check_schema(schema: &Value) -> Result<(), String> {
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

fn depth(value: &Value) -> usize {
    let inner = value
        .as_array()
        .into_iter()
        .flatten()
        .chain(value.as_object().into_iter().flat_map(Map::values));
    1 + inner.map(depth).max().unwrap_or(0)
}
