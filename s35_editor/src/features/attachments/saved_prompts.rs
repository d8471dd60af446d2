//! `/NAME words`: attaches a skill, or a file in `.claude/commands`. Such a file may be a stranger's,
//! so it is only ever text: an `@path` or a `!command` in it does nothing.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};

use crate::agent::Agent;
use crate::conversation::input::Input;
use crate::features::attachments::files;
use crate::features::prompt::text_file;
use crate::features::skills::{self, frontmatter};
use crate::os::{disk, git};
use crate::plugin::scope::Scope;
use crate::session::event::Event;
use crate::session::records::Source;

/// Each name, and its file. The file is read when it is used, so an edit counts at once.
pub struct SavedPrompts(BTreeMap<String, PathBuf>);

impl SavedPrompts {
    /// The nearest of a name wins.
    pub fn find(workspace: &Path, user: Option<&Path>) -> SavedPrompts {
        let mut files = BTreeMap::new();
        for place in skills::places(workspace, user) {
            let mut named = Vec::new();
            for file in skills::skill_files(place) {
                named.push((file.parent().and_then(Path::file_name).map(OsString::from), file));
            }
            for entry in
                fs::read_dir(place.join(".claude/commands")).into_iter().flatten().flatten()
            {
                let file = entry.path();
                if file.extension().is_some_and(|extension| extension == "md") {
                    named.push((file.file_stem().map(OsString::from), file));
                }
            }
            for (name, file) in named {
                files.entry(name.unwrap_or_default().display().to_string()).or_insert(file);
            }
        }
        SavedPrompts(files)
    }

    /// Keeps those that have become commands. One of the harness's own is never replaced.
    pub fn add_commands(mut self, scope: &mut Scope) -> SavedPrompts {
        self.0.retain(|name, _| {
            let typed = format!("/{name}");
            // A name such as `审查` arrives as a message anyway.
            if matches!(Input::parse(&typed), Some(Input::Message(_))) {
                return true;
            }
            // It only sends the line as a message, so the hooks see it, and `expand` does the rest.
            let send = move |agent: &mut Agent, words: &str| {
                agent.inbox().say(Source::User, format!("{typed} {words}").trim_end());
                Ok(())
            };
            name != "exit" && scope.add_command(name, "send this saved prompt", send).is_ok()
        });
        self
    }

    /// Gives `None` unless `message` starts with one of the names.
    pub fn expand(&self, agent: &Agent, message: &str) -> Option<Result<Event, String>> {
        let line = message.trim().strip_prefix('/')?;
        let (name, words) = line.split_once(char::is_whitespace).unwrap_or((line, ""));
        let file = self.0.get(name)?;
        Some(load(agent, name, file, words.trim()).map_err(|why| format!("/{name} {why}.")))
    }
}

fn load(agent: &Agent, name: &str, file: &Path, words: &str) -> Result<Event, String> {
    let workspace = agent.workspace();
    if disk::resolve(file).is_ok_and(|real| workspace.is_denied(&real)) {
        return Err("is denied by a rule of the user's".into());
    }
    let project = git::repository(workspace.root()).unwrap_or(workspace.root());
    let content = text_file::read(file, project).map_err(|why| format!("cannot be read: {why}"))?;
    let content = content.ok_or("is gone")?;
    let body = frontmatter::parse(&content).map_or(content.clone(), |document| document.body);
    let body = files::as_text(agent, body.replace("$ARGUMENTS", words).as_bytes())?;
    let place = workspace.relative(file).display();
    Ok(Event::message(
        Source::Attachment,
        &format!("By /{name} the user means this, from `{place}`:\n{body}"),
    ))
}
