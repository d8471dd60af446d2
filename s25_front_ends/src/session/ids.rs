//! Lists a workspace's sessions for `--sessions`, and finds the log that an id from the list stands for.

use std::path::{Path, PathBuf};
use std::time::UNIX_EPOCH;

use crate::os::ui;
use crate::session::contents::Contents;
use crate::session::latest;
use crate::session::log::Log;
use crate::session::store::Store;

/// The first request is among these, and they are quick to read however long the log has grown.
const FIRST_LINES: usize = 50;

/// Those in which something was asked. The newest comes last, next to the prompt.
pub fn list(store: &Store) {
    let mut is_empty = true;
    for log in store.logs() {
        let request = first_request(&log).unwrap_or_else(|why| Some(format!("({why})")));
        if let Some(request) = request {
            ui::line(&format!("{}  {:>8}  {request}", id(&log).display(), age(&log)));
            is_empty = false;
        }
    }
    if is_empty {
        ui::note("this workspace has no sessions yet");
    }
}

/// `name` is an id, or else a path.
pub fn find(store: &Store, name: &Path) -> PathBuf {
    store.logs().into_iter().find(|log| id(log) == name).unwrap_or(name.into())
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
