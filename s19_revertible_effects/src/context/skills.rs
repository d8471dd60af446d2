//! Skills: instructions that the model loads when it needs them. Every request
//! carries one line about each, and a skill's body is sent only when asked for.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use crate::agent::{Agent, prompt};
use crate::context::{reminder, window};
use crate::permission::secrets::Secrets;
use crate::plugin::scope::Scope;
use crate::plumbing::{frontmatter, markdown, text, ui, walk};
use crate::session::event::Event;
use crate::session::records::Source;
use crate::tool::Tool;
use crate::tool::output::{self, ToolResult};
use crate::tool::schema::{Arguments, Schema};
use crate::wiring::order;
use crate::workspace::boundary::Access;

const FOLDERS: [&str; 2] = [".agents/skills", ".claude/skills"];
const MAX_DEPTH: u32 = 4;
const MAX_DESCRIPTION_BYTES: usize = 1_500;

struct Skill {
    name: String,
    description: String,
    /// Relative to the workspace.
    folder: PathBuf,
    body: String,
}

/// With no skills there is no catalog and no tool.
pub fn install(scope: &mut Scope) -> Result<(), String> {
    let skills = discover(scope.workspace().root());
    if skills.is_empty() {
        return Ok(());
    }
    let mut catalog = String::from("When one of these skills fits the task, load it first.");
    for (name, skill) in &skills {
        catalog += &format!("\n- {name}: {}", skill.description);
    }
    scope.add_section(order::SKILLS, "skills", prompt::fixed(&catalog))?;
    scope.around_request(order::REMINDER, reminder::middleware(Source::SkillReminder, reminder))?;

    let description = "Loads the instructions of a skill from the catalog.";
    let schema = Schema::object().required("name", Schema::text("The skill's name"));
    let run = move |agent: &mut Agent, arguments: &Arguments| load(&skills, agent, arguments);
    scope.add_tool(Tool::with_agent("skill", description, schema, Access::Looks, run))
}

fn load(skills: &BTreeMap<String, Skill>, agent: &Agent, arguments: &Arguments) -> ToolResult {
    let name = arguments.text("name");
    let Some(skill) = skills.get(name) else {
        let names: Vec<&str> = skills.keys().map(String::as_str).collect();
        return Err(format!("There is no skill `{name}`. The skills are: {}.", names.join(", ")));
    };
    let body = agent.service::<Secrets>()?.redact(skill.body.clone());
    let body = text::bound(&body, output::MAX_RESULT_BYTES, 0);
    let place = format!("Its SKILL.md and other files are in `{}`.", skill.folder.display());
    // Any longer, and a summary would take its place before the model had read it.
    if body.len() > window::size_in_bytes(agent) * 2 / 5 {
        return Err(format!("`{name}` is too long to load. Read it in pieces. {place}"));
    }
    // A message and not a result: a model takes a result as data, and this is instruction.
    let message = format!("Skill `{name}`\n{place}\n\n{body}");
    agent.inbox().note(Event::message(Source::Skill, &message));
    Ok(format!("Loaded `{name}`. Its instructions follow.").into())
}

/// A summary may have swallowed a skill's instructions, so name the ones that were loaded.
pub fn reminder(events: &[Event]) -> Option<String> {
    let mut titles = BTreeSet::new();
    for event in events {
        if let Event::UserMessage { source: Source::Skill, text } = event {
            titles.extend(text.lines().next());
        }
    }
    if titles.is_empty() {
        return None;
    }
    let titles: Vec<&str> = titles.into_iter().collect();
    Some(format!("Loaded earlier: {}. Load again if needed.", titles.join(", ")))
}

fn discover(root: &Path) -> BTreeMap<String, Skill> {
    let mut skills = BTreeMap::new();
    for path in skill_files(root) {
        let shown = path.strip_prefix(root).unwrap_or(&path).display();
        match read(&path, root) {
            Ok(skill) if skills.contains_key(&skill.name) => {
                ui::warn(&format!("{shown} was skipped: the name `{}` is taken", skill.name));
            }
            Ok(skill) => {
                skills.insert(skill.name.clone(), skill);
            }
            Err(why) => ui::warn(&format!("{shown} was skipped: {why}")),
        }
    }
    skills
}

fn skill_files(root: &Path) -> Vec<PathBuf> {
    // The folders inside a skill hold its own files, and no more skills.
    let is_wanted =
        |folder: &Path, depth| depth <= MAX_DEPTH && !folder.with_file_name("SKILL.md").exists();
    let walk = walk::folders(FOLDERS.map(|folder| root.join(folder)).into(), &is_wanted);
    if !walk.is_complete {
        ui::warn(&format!("the search for skills stopped after {} folders", walk::MAX_FOLDERS));
    }
    let mut files: Vec<PathBuf> =
        walk.folders.iter().map(|folder| folder.join("SKILL.md")).collect();
    files.retain(|file| file.exists() || file.is_symlink());
    files.sort();
    files
}

fn read(path: &Path, root: &Path) -> Result<Skill, String> {
    let text = markdown::read(path, root).map_err(|error| error.to_string())?;
    let text = text.ok_or("it links to nothing")?;
    let document = frontmatter::parse(&text)?;
    let description = document.field("description").ok_or("it has no description")?;
    let folder = path.strip_prefix(root).unwrap_or(path).parent().unwrap_or(path);
    let folder_name = folder.file_name().unwrap_or_default().to_string_lossy();
    let name = text::head(document.field("name").unwrap_or(&folder_name), 200);
    if name != folder_name || name.len() > 64 {
        let folder = folder.display();
        ui::warn(&format!("{folder}: `name` should be the folder's, and at most 64 characters"));
    }
    Ok(Skill {
        name: name.into(),
        description: text::clip(description, MAX_DESCRIPTION_BYTES),
        folder: folder.into(),
        body: document.body.clone(),
    })
}
