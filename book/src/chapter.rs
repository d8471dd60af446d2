//! What the book learns about a chapter by running things. Both editions show the same.

use std::path::Path;

use crate::listing::GuidedDiff;
use crate::{Result, course, demo, note};

pub struct Chapter {
    pub folder: String,
    /// As HTML. A demo that calls no model has none.
    pub stepper: Option<String>,
    pub shows_a_crash: bool,
    pub diff: GuidedDiff,
}

pub fn record_all(root: &Path) -> Result<Vec<Chapter>> {
    let folders = course::chapters(root)?;
    let programs = course::build(root, &folders)?;
    let mut chapters = Vec::new();
    for (folder, program) in folders.into_iter().zip(programs) {
        note(&format!("recording {folder}"));
        let recording = demo::record(&program)?;
        chapters.push(Chapter {
            diff: GuidedDiff::of(root, &folder)?,
            folder,
            shows_a_crash: recording.has_cut(),
            stepper: if recording.has_requests() { Some(recording.into_html()) } else { None },
        });
    }
    Ok(chapters)
}
