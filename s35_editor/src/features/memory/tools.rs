//! `remember`, `recall` and `forget`. The two that change a note ask as `write` does, with a diff.

use std::path::Path;
use std::sync::Arc;

use crate::agent::Agent;
use crate::features::files::splice;
use crate::features::memory::note::Note;
use crate::features::memory::notebook::{MAX_DESCRIPTION_BYTES, Notebook};
use crate::plugin::scope::Scope;
use crate::secrets::Secrets;
use crate::secrets::secret_values::SecretValues;
use crate::tool::output::{Output, ToolResult};
use crate::tool::schema::{Arguments, Schema};
use crate::tool::{self, Tool};
use crate::workspace::Workspace;
use crate::workspace::boundary::Access;

const MAX_TEXT_BYTES: usize = 8 * 1024;

pub fn install(scope: &mut Scope, notebook: &Arc<Notebook>) -> Result<(), String> {
    let with_name = || Schema::object().required("name", Schema::text("The note"));

    let description = "Saves a note that later sessions in this workspace will need.";
    let schema = with_name()
        .required("description", Schema::text("One line"))
        .required("text", Schema::text("Markdown"));
    let run = tool::method(notebook, remember);
    let shared = Arc::clone(notebook);
    let tool = Tool::with_agent("remember", description, schema, Access::Changes, run);
    scope.add_tool(tool.previewed_by(move |workspace, arguments| {
        let name = arguments.text("name");
        let new = checked_note(workspace, arguments)?.content();
        Ok(preview(workspace, name, &shared.before_write(name)?, &new))
    }))?;

    let run = tool::method(notebook, recall);
    scope.add_tool(Tool::with_agent("recall", "Reads a note.", with_name(), Access::Looks, run))?;

    let run = tool::method(notebook, forget);
    let shared = Arc::clone(notebook);
    let tool = Tool::with_agent("forget", "Deletes a note.", with_name(), Access::Changes, run);
    scope.add_tool(tool.previewed_by(move |workspace, arguments| {
        let name = arguments.text("name");
        Ok(preview(workspace, name, &existing(&shared, name, workspace)?.content(), ""))
    }))
}

fn remember(notebook: &Notebook, agent: &mut Agent, arguments: &Arguments) -> ToolResult {
    check_not_dry(agent)?;
    let name = arguments.text("name");
    let mut note = checked_note(agent.workspace(), arguments)?;
    note.session = agent.session().path().file_stem().map(|id| id.display().to_string());
    let old = notebook.before_write(name)?;
    notebook.write(name, &note)?;
    let diff = splice::diff(old.as_bytes(), note.content().as_bytes());
    Ok(Output { diff, ..Output::from(format!("Saved `{name}`.")) })
}

fn recall(notebook: &Notebook, agent: &mut Agent, arguments: &Arguments) -> ToolResult {
    let name = arguments.text("name");
    if name.is_empty() {
        return Ok(listing(notebook, agent.workspace()).into());
    }
    let note = existing(notebook, name, agent.workspace())?;
    notebook.mark_seen(name, &note);
    Ok(note.content().into())
}

fn forget(notebook: &Notebook, agent: &mut Agent, arguments: &Arguments) -> ToolResult {
    check_not_dry(agent)?;
    let name = arguments.text("name");
    let old = existing(notebook, name, agent.workspace())?.content();
    notebook.remove(name)?;
    // The diff goes to the log, so a note that was forgotten by mistake can be found there.
    let diff = splice::diff(old.as_bytes(), b"");
    Ok(Output { diff, ..Output::from(format!("Forgot `{name}`.")) })
}

/// The note that a call asks for, if it may be saved.
fn checked_note(workspace: &Workspace, arguments: &Arguments) -> Result<Note, String> {
    let description = arguments.text("description").trim();
    let text = arguments.text("text").trim();
    if description.is_empty() || description.len() > MAX_DESCRIPTION_BYTES {
        return Err(format!(
            "Not saved: give a description of 1 to {MAX_DESCRIPTION_BYTES} bytes."
        ));
    }
    if text.is_empty()
        || text.len() > MAX_TEXT_BYTES
        || text.contains('\0')
        || description.contains('\0')
    {
        return Err(format!("Not saved: a note is 1 to {MAX_TEXT_BYTES} bytes of text."));
    }
    if holds_a_secret(workspace, &format!("{}\n{description}\n{text}", arguments.text("name"))) {
        return Err(
            "Not saved: it seems to hold a secret. Say where the secret is kept instead.".into()
        );
    }
    Ok(Note { description: description.into(), session: None, text: text.into() })
}

/// One that we know, or what would count as one in a secret file: the person may have typed it to the model.
fn holds_a_secret(workspace: &Workspace, text: &str) -> bool {
    let mut found = SecretValues::default();
    found.take_file(Path::new("note.md"), text);
    found.take_private("note", text);
    // In prose, `password` and `token:` are also followed by plain words and by paths.
    let is_like_a_key = |value: &String| {
        let first_word = value.split_whitespace().next().unwrap_or_default();
        let is_assigned = text.replace(['"', '\''], "").contains(&format!("={value}"));
        is_assigned || first_word.contains(|letter: char| letter.is_ascii_digit() || letter == '@')
    };
    found.0.keys().any(is_like_a_key) || Secrets::gather(workspace).redact(text.into()) != text
}

/// A dry run lets a change through unasked, since its files are not real. A note would be.
fn check_not_dry(agent: &Agent) -> Result<(), String> {
    if agent.workspace().is_dry() {
        return Err("No note was changed: this is a dry run.".into());
    }
    Ok(())
}

fn existing(notebook: &Notebook, name: &str, workspace: &Workspace) -> Result<Note, String> {
    let missing = || format!("There is no note `{name}`.\n{}", listing(notebook, workspace));
    notebook.read(name)?.ok_or_else(missing)
}

fn listing(notebook: &Notebook, workspace: &Workspace) -> String {
    let mut lines = vec!["The notes are:".to_string()];
    for name in notebook.names() {
        lines.push(format!("- {name}: {}", notebook.summary(&name, workspace)));
    }
    if lines.len() == 1 { "There are no notes.".into() } else { lines.join("\n") }
}

fn preview(workspace: &Workspace, name: &str, old: &str, new: &str) -> String {
    let diff = splice::diff(old.as_bytes(), new.as_bytes());
    Secrets::gather(workspace).redact(format!("the note {name}\n{diff}"))
}
