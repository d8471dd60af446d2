//! Skills: instructions that the model loads when it needs them. Every request
//! carries one line about each, and a skill's body is sent only when asked for.

use std::collections::{BTreeMap, BTreeSet, HashSet, VecDeque};
use std::fs;
use std::path::{Path, PathBuf};

use crate::agent::Agent;
use crate::error::Error;
use crate::event::Event;
use crate::frontmatter::{self, Document};
use crate::output::{self, ToolResult};
use crate::prompt::Prompt;
use crate::registry::Registry;
use crate::schema::{Arguments, Schema};
use crate::tool::{Access, Tool};
use crate::{compaction, context, instructions, text, ui};

const FOLDERS: [&str; 2] = [".agents/skills", ".claude/skills"];
const MAX_DEPTH: u32 = 4;
const MAX_FOLDERS: usize = 2_000;
const MAX_DESCRIPTION_BYTES: usize = 1_500;

struct Skill {
    description: String,
    /// Relative to the workspace.
    folder: PathBuf,
    body: String,
}

/// With no skills there is no catalog and no tool.
pub fn install(tools: &mut Registry, prompt: &mut Prompt, workspace: &Path) -> Result<(), String> {
    let skills = discover(workspace);
    if skills.is_empty() {
        return Ok(());
    }
    let mut catalog = String::from("When one of these skills fits the task, load it first.");
    for (name, skill) in &skills {
        catalog += &format!("\n- {name}: {}", skill.description);
    }
    prompt.add(60, "skills", Box::new(move |_| Some(catalog.clone())));

    let description = "Loads the instructions of a skill from the catalog.";
    let parameters = Schema::object().required("name", Schema::text("The skill's name"));
    let run = move |agent: &mut Agent, arguments: &Arguments| load(&skills, agent, arguments);
    tools.add(Tool::with_agent("skill", description, parameters, Access::Looks, run))
}

fn load(skills: &BTreeMap<String, Skill>, agent: &Agent, arguments: &Arguments) -> ToolResult {
    let name = arguments.text("name");
    let Some(Skill { folder, body, .. }) = skills.get(name) else {
        let names: Vec<&str> = skills.keys().map(String::as_str).collect();
        return Err(format!("There is no skill `{name}`. The skills are: {}.", names.join(", ")));
    };
    let body =
        text::bound(&agent.harness.secrets.redact(body.clone()), output::MAX_RESULT_BYTES, 0);
    let place = format!("Its SKILL.md and other files are in `{}`.", folder.display());
    // Any longer, and a summary would take its place before the model had read it.
    if body.len() > agent.harness.options.context_window * context::BYTES_PER_TOKEN * 2 / 5 {
        return Err(format!("`{name}` is too long to load. Read it in pieces. {place}"));
    }
    // A message and not a result: a model takes a result as data, and this is instruction.
    agent.inbox.note(Event::message("skill", format!("Skill `{name}`\n{place}\n\n{body}")));
    Ok(format!("Loaded `{name}`. Its instructions follow.").into())
}

/// A summary may have swallowed a skill's instructions, so name the ones that were loaded.
pub fn remind(agent: &mut Agent) -> Result<(), Error> {
    let events = agent.session.events();
    if !compaction::needs_reminder(events, "skills") {
        return Ok(());
    }
    let loaded = events.iter().filter_map(|event| match event {
        Event::UserMessage { source, text } if source == "skill" => text.lines().next(),
        _ => None,
    });
    let loaded = Vec::from_iter(loaded.collect::<BTreeSet<_>>()).join(", ");
    if loaded.is_empty() {
        return Ok(());
    }
    agent.record(Event::message(
        "skills",
        format!("Loaded earlier: {loaded}. Load again if needed."),
    ))
}

fn discover(workspace: &Path) -> BTreeMap<String, Skill> {
    let mut skills = BTreeMap::new();
    for path in skill_files(workspace) {
        let shown = path.strip_prefix(workspace).unwrap_or(&path);
        match read(&path, shown.parent().unwrap_or(shown), workspace) {
            Ok((name, _)) if skills.contains_key(&name) => {
                ui::warn(&format!("{} was skipped: the name `{name}` is taken", shown.display()));
            }
            Ok((name, skill)) => _ = skills.insert(name, skill),
            Err(why) => ui::warn(&format!("{} was skipped: {why}", shown.display())),
        }
    }
    skills
}

/// In a fixed order, and each once, however many links lead to it.
fn skill_files(workspace: &Path) -> Vec<PathBuf> {
    let mut folders: VecDeque<_> = FOLDERS.map(|folder| (workspace.join(folder), 0)).into();
    let (mut visited, mut files) = (HashSet::new(), Vec::new());
    while let Some((folder, depth)) = folders.pop_front() {
        let Ok(real) = folder.canonicalize() else { continue };
        if !real.is_dir() || !visited.insert(real) {
            continue;
        }
        if visited.len() > MAX_FOLDERS {
            ui::warn(&format!("the search for skills stopped after {MAX_FOLDERS} folders"));
            break;
        }
        if folder.join("SKILL.md").symlink_metadata().is_ok() {
            files.push(folder.join("SKILL.md"));
        } else if depth < MAX_DEPTH
            && !folder.ends_with(".git")
            && !folder.ends_with("node_modules")
        {
            let entries = fs::read_dir(&folder).into_iter().flatten().flatten();
            let inner: BTreeSet<PathBuf> = entries.map(|entry| entry.path()).collect();
            folders.extend(inner.into_iter().map(|path| (path, depth + 1)));
        }
    }
    files.sort();
    files
}

fn read(path: &Path, folder: &Path, workspace: &Path) -> Result<(String, Skill), String> {
    let text = instructions::read_markdown(path, workspace).map_err(|error| error.to_string())?;
    let text = text.ok_or("it links to nothing")?;
    let Document { fields, body } = frontmatter::parse(&text)?;
    let field = |key: &str| fields.get(key).filter(|value| !value.is_empty());
    let description =
        text::clip(field("description").ok_or("it has no description")?, MAX_DESCRIPTION_BYTES);
    let folder_name = folder.file_name().unwrap_or_default().to_string_lossy();
    let name = text::head(field("name").map_or(&folder_name, |name| name), 200).to_string();
    if name != folder_name || name.len() > 64 {
        ui::warn(&format!(
            "{}: `name` should be the folder's, and at most 64 characters",
            folder.display()
        ));
    }
    Ok((name, Skill { description, folder: folder.into(), body }))
}
