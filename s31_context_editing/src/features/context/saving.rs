//! Saves a result in a file, so that the model can read what it was not sent.

use std::path::Path;
use std::{fs, io};

use crate::agent::Agent;
use crate::agent::bus::{Call, Next};
use crate::conversation::tell;
use crate::os::capture::MAX_WHOLE_BYTES;
use crate::os::error::Error;
use crate::os::{disk, text};
use crate::session::edits::{self, RESULTS};
use crate::session::event::Event;
use crate::session::{latest, store};
use crate::tool::output::{self, Output, ToolResult};
use crate::workspace::Workspace;

/// `read` cuts a line that is much longer than this.
const MAX_LINE_BYTES: usize = 1_900;

/// The middleware around each call. It is outside redaction, so no secret is saved.
pub fn save_if_long(agent: &mut Agent, _: &Call, next: Next<ToolResult>) -> ToolResult {
    match next(agent) {
        Ok(output) => {
            let text = shorten(agent.workspace(), &output.text, output.dropped);
            Ok(Output { text, dropped: 0, ..output })
        }
        Err(error) => Err(shorten(agent.workspace(), &error, 0)),
    }
}

/// The ends of a long text, and where all of it is. `dropped` bytes of its middle never reached us.
fn shorten(workspace: &Workspace, text: &str, dropped: u64) -> String {
    let limit = output::limit(workspace);
    if text.len() <= limit && dropped == 0 {
        return text.into();
    }
    let is_whole = dropped == 0 && text.len() <= 2 * MAX_WHOLE_BYTES;
    let saved = if is_whole { text } else { &text::truncate(text, MAX_WHOLE_BYTES / 2, dropped) };
    let part = if is_whole { "All of it is" } else { "More of its ends are" };
    let notice = match save(workspace, saved) {
        Ok(path) => format!("[{part} in {path}. Use grep or read; bash cannot see it.]\n"),
        // The call has run, so its result must still get through.
        Err(why) => format!("[The rest could not be saved: {why}]\n"),
    };
    text::truncate_with(text, limit, dropped, &notice)
}

/// Gives the path that the model is told.
pub fn save(workspace: &Workspace, text: &str) -> io::Result<String> {
    let path = edits::path_for(text);
    let file = workspace.saved_result(&path).ok_or(io::Error::other("the session has no log"))?;
    file.parent().map_or(Ok(()), disk::create_private)?;
    disk::write(&file, with_short_lines(text).as_bytes())?;
    Ok(path)
}

/// Breaks up each line that `read` could not show whole, such as minified JSON.
fn with_short_lines(text: &str) -> String {
    let mut short = String::with_capacity(text.len());
    for mut line in text.split_inclusive('\n') {
        while line.len() > MAX_LINE_BYTES {
            let piece = text::piece(line, MAX_LINE_BYTES);
            short += piece;
            short.push('\n');
            line = &line[piece.len()..];
        }
        short += line;
    }
    // A single NUL would make the file tools take it all for binary.
    short.replace('\0', "\u{fffd}")
}

/// A fork inherits references, so it needs the files too.
pub fn copy_from_parent(agent: &mut Agent) -> Result<(), Error> {
    // Only this run's own event counts. An older one could name any folder.
    let Some(Event::EndSeed { parent: Some(parent) }) = latest::run(agent.events()).first() else {
        return Ok(());
    };
    let Some(own) = agent.workspace().saved_result(RESULTS).filter(|_| agent.session().is_saved())
    else {
        return Ok(());
    };
    let theirs = store::children_folder(Path::new(&parent.log)).join(RESULTS);
    if let Err(error) = copy_files(&theirs, &own) {
        tell::warn(&format!("the saved results in {} were not copied: {error}", theirs.display()));
    }
    Ok(())
}

/// It follows no link, which could lead to a secret.
fn copy_files(from: &Path, to: &Path) -> io::Result<()> {
    if !from.canonicalize().is_ok_and(|real| real == from) {
        return Ok(());
    }
    disk::create_private(to)?;
    for entry in fs::read_dir(from)? {
        let entry = entry?;
        if entry.file_type()?.is_file() {
            fs::copy(entry.path(), to.join(entry.file_name()))?;
        }
    }
    Ok(())
}
