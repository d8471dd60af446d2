//! Lists a workspace's sessions for `--sessions`, and finds the log that an id from the list stands for.

use std::path::{Path, PathBuf};
use std::time::UNIX_EPOCH;

use crate::os::error::Error;
use crate::os::ui;
use crate::session::contents::Contents;
use crate::session::latest;
use crate::session::log::Log;
use crate::session::store::Store;

/// The first request is among these, and they are quick to read however long the log has grown.
const FIRST_LINES: usize = 50;

pub fn list(store: &Store) {
    let sessions = described(store);
    for (log, description) in &sessions {
        ui::line(&format!("{}  {description}", id(log).display()));
    }
    if sessions.is_empty() {
        ui::note("this workspace has no sessions yet");
    }
}

/// Those in which something was asked, each with its age and how it began. The newest comes last.
pub fn described(store: &Store) -> Vec<(PathBuf, String)> {
    let mut sessions = Vec::new();
    for log in all(store) {
        let request = first_request(&log).unwrap_or_else(|why| Some(format!("({why})")));
        if let Some(request) = request {
            let description = format!("{:>8}  {request}", age(&log));
            sessions.push((log, description));
        }
    }
    sessions
}

/// The workspace's own logs come after those from further up in its repository.
fn all(store: &Store) -> Vec<PathBuf> {
    store.above().iter().rev().chain([store]).flat_map(Store::logs).collect()
}

/// `name` is an id, a path, or else the start of one id.
pub fn find(store: &Store, name: &Path) -> Result<PathBuf, Error> {
    let mut logs = all(store);
    if let Some(log) = logs.iter().find(|log| id(log) == name) {
        return Ok(log.clone());
    }
    let start = name.to_string_lossy();
    logs.retain(|log| {
        !name.is_file() && !start.is_empty() && id(log).to_string_lossy().starts_with(&*start)
    });
    if logs.len() > 1 {
        return Err(Error::Usage(format!(
            "{} sessions start with {start}; --sessions lists the ids",
            logs.len()
        )));
    }
    Ok(logs.pop().unwrap_or(name.into()))
}

/// The shortest thing to give `--resume` that is sure to mean this log.
pub fn name_of<'a>(store: &Store, log: &'a Path) -> &'a Path {
    if all(store).iter().any(|known| known == log) { id(log) } else { log }
}

fn id(log: &Path) -> &Path {
    Path::new(log.file_stem().unwrap_or_default())
}

fn first_request(log: &Path) -> Result<Option<String>, String> {
    let contents = Contents::read_start(log, FIRST_LINES).map_err(|error| error.to_string())?;
    Ok(latest::first_request(&Log::parse(contents)?.events))
}

/// How long ago it was last written, such as `5m ago`.
fn age(path: &Path) -> String {
    let written = path.metadata().and_then(|file| file.modified()).unwrap_or(UNIX_EPOCH);
    match written.elapsed().unwrap_or_default().as_secs() {
        seconds @ ..3_600 => format!("{}m ago", seconds / 60),
        seconds @ ..86_400 => format!("{}h ago", seconds / 3_600),
        seconds => format!("{}d ago", seconds / 86_400),
    }
}
