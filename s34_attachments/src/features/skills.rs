//! Skills: instructions that the model loads when it needs them. Every request
//! carries one line about each, and a skill's body is sent only when asked for.

pub mod frontmatter;

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use crate::agent::{Agent, reminder};
use crate::conversation::tell;
use crate::features::prompt::text_file;
use crate::os::error::Error;
use crate::os::{git, text, walk};
use crate::plugin::feature::{Feature, Start};
use crate::plugin::scope::Scope;
use crate::plugin::{Plugin, order};
use crate::secrets::Secrets;
use crate::session::event::Event;
use crate::session::records::Source;
use crate::tool::Tool;
use crate::tool::output::{self, ToolResult};
use crate::tool::schema::{Arguments, Schema};
use crate::workspace::boundary::Access;

pub const FEATURE: Feature = Feature::new().with_plugins(plugins);

fn plugins(start: &Start) -> Result<Vec<Plugin>, Error> {
    let window = start.config.window_bytes();
    let user = start.flags.settings.home.as_ref().map(|home| home.user.clone());
    Ok(vec![
        Plugin::new("skills", move |scope| install(scope, window, user.as_deref()))
            .needing("secrets"),
    ])
}

const FOLDERS: [&str; 2] = [".agents/skills", ".claude/skills"];
const MAX_DEPTH: u32 = 4;
const MAX_DESCRIPTION_BYTES: usize = 1_500;
const CATALOG_BYTES: usize = 32 * 1024;

struct Skill {
    name: String,
    description: String,
    /// Relative to the workspace, if it is inside.
    folder: PathBuf,
    body: String,
    /// Its author does not want the model to load it.
    is_hidden: bool,
}

/// With no skills there is no catalog and no tool.
pub fn install(scope: &mut Scope, window_bytes: usize, user: Option<&Path>) -> Result<(), String> {
    let skills = discover(scope.workspace().root(), user);
    if skills.is_empty() {
        return Ok(());
    }
    let catalog = catalog(&skills, CATALOG_BYTES.min(window_bytes / 16));
    scope.add_text(order::SKILLS, "skills", &catalog)?;
    scope.around_request(order::REMINDER, reminder::middleware(Source::SkillReminder, reminder))?;

    let description = "Loads the instructions of a skill from the catalog.";
    let schema = Schema::object()
        .required("name", Schema::text("The skill's name"))
        .optional("offset", Schema::integer("Where to go on, in a long one", 0, u32::MAX.into()));
    let run = move |agent: &mut Agent, arguments: &Arguments| load(&skills, agent, arguments);
    scope.add_tool(Tool::with_agent("skill", description, schema, Access::Looks, run))
}

/// Every request carries this. If it is over budget, descriptions give way first, and then names.
fn catalog(skills: &BTreeMap<String, Skill>, budget: usize) -> String {
    let mut lines = listing(skills, MAX_DESCRIPTION_BYTES);
    if lines.len() > budget {
        let count = skills.len();
        tell::warn(&format!("the catalog of {count} skills was shortened to {budget} bytes"));
        let for_descriptions = budget.saturating_sub(listing(skills, 0).len());
        lines = listing(skills, for_descriptions / count);
    }
    if lines.len() > budget {
        let kept = text::piece(&lines, budget).trim_end();
        lines = format!("{kept}\n[There are more. An empty name lists them.]");
    }
    format!("When one of these skills fits the task, load it first.{lines}")
}

fn listing(skills: &BTreeMap<String, Skill>, description_bytes: usize) -> String {
    let mut lines = String::new();
    for (name, skill) in skills {
        lines += &format!("\n- {name}: {}", text::clip(&skill.description, description_bytes));
    }
    lines
}

fn load(skills: &BTreeMap<String, Skill>, agent: &Agent, arguments: &Arguments) -> ToolResult {
    let name = arguments.text("name");
    let Some(skill) = skills.get(name) else {
        let names: Vec<&str> = skills.keys().map(String::as_str).collect();
        return Err(format!("There is no skill `{name}`. The skills are: {}.", names.join(", ")));
    };
    let body = agent.service::<Secrets>()?.redact(skill.body.clone());
    let offset = body.floor_char_boundary(arguments.integer("offset").unwrap_or(0) as usize);
    let mut page = text::piece(&body[offset..], output::limit(agent.workspace())).to_string();
    let end = offset + page.len();
    if end < body.len() {
        page += &format!("\n[There is more. Load it again with offset {end}.]");
    }
    let place = format!("Its SKILL.md and other files are in `{}`.", skill.folder.display());
    // A message and not a result: a model takes a result as data, and this is instruction.
    let message = format!("Skill `{name}`\n{place}\n\n{page}");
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

/// From the workspace up to the repository's root, so that the nearest skill of a name wins.
/// The user's home comes last.
pub fn places<'a>(workspace: &'a Path, user: Option<&'a Path>) -> Vec<&'a Path> {
    let root = git::repository(workspace).unwrap_or(workspace);
    let folders = workspace.ancestors().take_while(|folder| folder.starts_with(root));
    folders.filter(|folder| Some(*folder) != user).chain(user).collect()
}

fn discover(workspace: &Path, user: Option<&Path>) -> BTreeMap<String, Skill> {
    let root = git::repository(workspace).unwrap_or(workspace);
    let mut skills = BTreeMap::new();
    for path in places(workspace, user).into_iter().flat_map(skill_files) {
        let shown = path.strip_prefix(workspace).unwrap_or(&path).display();
        match read(&path, root, workspace) {
            Ok(skill) if skills.contains_key(&skill.name) => {
                tell::warn(&format!("{shown} was skipped: the name `{}` is taken", skill.name));
            }
            Ok(skill) => {
                skills.insert(skill.name.clone(), skill);
            }
            Err(why) => tell::warn(&format!("{shown} was skipped: {why}")),
        }
    }
    skills.retain(|_, skill| !skill.is_hidden);
    skills
}

pub fn skill_files(root: &Path) -> Vec<PathBuf> {
    // The folders inside a skill hold its own files, and no more skills.
    let is_wanted =
        |folder: &Path, depth| depth <= MAX_DEPTH && !folder.with_file_name("SKILL.md").exists();
    let walk = walk::folders(FOLDERS.map(|folder| root.join(folder)).into(), &is_wanted);
    if !walk.is_complete {
        tell::warn(&format!("the search for skills stopped after {} folders", walk::MAX_FOLDERS));
    }
    let mut files: Vec<PathBuf> =
        walk.folders.iter().map(|folder| folder.join("SKILL.md")).collect();
    files.retain(|file| file.exists() || file.is_symlink());
    files.sort();
    files
}

fn read(path: &Path, root: &Path, workspace: &Path) -> Result<Skill, String> {
    let text = text_file::read(path, root).map_err(|error| error.to_string())?;
    let text = text.ok_or("it links to nothing")?;
    let document = frontmatter::parse(&text)?;
    let description = document.field("description").ok_or("it has no description")?;
    let folder = path.strip_prefix(workspace).unwrap_or(path).parent().unwrap_or(path);
    let folder_name = folder.file_name().unwrap_or_default().to_string_lossy();
    let name = text::head(document.field("name").unwrap_or(&folder_name), 200);
    if name != folder_name || name.len() > 64 {
        let folder = folder.display();
        tell::warn(&format!("{folder}: `name` should be the folder's, and at most 64 characters"));
    }
    Ok(Skill {
        name: name.into(),
        description: description.into(),
        folder: folder.into(),
        body: document.body.clone(),
        is_hidden: document.is_true("disable-model-invocation"),
    })
}
