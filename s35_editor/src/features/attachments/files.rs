//! Turns a file that a message names into an event. It goes through the file tools' boundary, so it
//! opens no secret.

use crate::agent::{Agent, window};
use crate::features::attachments::mentions::Mention;
use crate::plugin::feature::Confirm;
use crate::secrets::Secrets;
use crate::session::event::Event;
use crate::session::latest;
use crate::session::records::Source;
use crate::tool::image;
use crate::workspace::Workspace;
use crate::workspace::boundary::Access;

const MAX_TEXT_BYTES: usize = 256 * 1024;
const MAX_LISTED: usize = 200;

pub fn read(agent: &mut Agent, mention: &Mention, confirm: &Confirm) -> Result<Event, String> {
    let path = mention.path.as_str();
    let workspace = workspace_for(agent, mention, confirm)?;
    if workspace.locate(path, Access::Looks)?.is_dir() {
        return listing(&workspace, path);
    }
    let bytes = workspace.read(path)?.ok_or(format!("`{path}` does not exist."))?;
    if let Some(image) = image::recognise(path, &bytes).map_err(|why| format!("`{path}` {why}."))? {
        return Ok(Event::UserImage(Box::new(image)));
    }
    let text = as_text(agent, &bytes).map_err(|why| format!("`{path}` {why}."))?;
    agent.workspace_mut().mark_seen(path, &bytes, None);
    Ok(Event::message(Source::Attachment, &format!("The user attached the file `{path}`:\n{text}")))
}

/// A copy of the workspace from which this one file can be read. A screenshot is seldom inside.
fn workspace_for(agent: &Agent, mention: &Mention, confirm: &Confirm) -> Result<Workspace, String> {
    let mut workspace = agent.workspace().clone();
    let Some(real) = workspace.only_outside(&mention.path) else { return Ok(workspace) };
    let is_handed_over =
        mention.is_typed && real.is_file() && image::is_named_like_one(&mention.path);
    let question =
        format!("Attach {}, from outside the workspace? (y = yes, n = no) ", real.display());
    if !is_handed_over && confirm(agent, &question) != Some(true) {
        return Err(format!(
            "`{}` is outside the workspace; --read-dir opens a folder.",
            mention.path
        ));
    }
    workspace.open_for_reading(&[real]);
    Ok(workspace)
}

/// All of it or nothing, since the person takes it that the model has seen the file.
pub fn as_text(agent: &Agent, bytes: &[u8]) -> Result<String, String> {
    let limit = MAX_TEXT_BYTES.min(room_left(agent));
    if bytes.len() > limit {
        let remedy = "It can be read in parts, or searched";
        return Err(format!("has {} bytes, and there is room for {limit}. {remedy}", bytes.len()));
    }
    let text = str::from_utf8(bytes).ok().filter(|text| !text.contains('\0'));
    let text = text.ok_or("is neither UTF-8 text nor an image that a model takes")?;
    Ok(Secrets::gather(agent.workspace()).redact(text.trim_start_matches('\u{feff}').into()))
}

/// What is attached to one message may take half of the window together. No summary can shrink it.
fn room_left(agent: &Agent) -> usize {
    let step = latest::step(agent.events());
    let taken: usize = step.iter().map(window::weight).sum();
    (agent.config().window_bytes() / 2).saturating_sub(taken)
}

fn listing(workspace: &Workspace, path: &str) -> Result<Event, String> {
    let mut names = workspace.list(&format!("{}/*", path.trim_end_matches('/')))?.items;
    if names.len() > MAX_LISTED {
        names.truncate(MAX_LISTED);
        names.push(format!("[a partial list: only {MAX_LISTED} are shown]"));
    }
    let text = format!("The user attached the folder `{path}`, which holds:\n{}", names.join("\n"));
    Ok(Event::message(Source::Attachment, &text))
}
