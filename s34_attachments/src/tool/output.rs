//! What a tool gives back.

use harness_llm::Image;

use crate::os::text;
use crate::workspace::Workspace;

pub const MAX_RESULT_BYTES: usize = 30_000;

/// Both arms go to the model, which can read an error and try something else.
pub type ToolResult = Result<Output, String>;

#[derive(Default)]
pub struct Output {
    pub text: String,
    /// How many bytes from the middle of `text` were never kept.
    pub dropped: u64,
    /// What the tool changed in a file. It is for the person, and the model is not sent it.
    pub diff: String,
    /// They follow the step's results, since one protocol takes no image in a result.
    pub images: Vec<Image>,
}

impl From<String> for Output {
    fn from(text: String) -> Output {
        Output { text, ..Output::default() }
    }
}

/// However full the window, a result has room to say something.
pub fn limit(workspace: &Workspace) -> usize {
    workspace.room.clamp(800, MAX_RESULT_BYTES)
}

/// Cuts a result down to what the model is sent.
pub fn truncate(result: ToolResult, limit: usize) -> ToolResult {
    match result {
        Ok(output) => Ok(Output {
            text: text::truncate(&output.text, limit, output.dropped),
            dropped: 0,
            diff: text::truncate(&output.diff, MAX_RESULT_BYTES, 0),
            images: output.images,
        }),
        Err(error) => Err(text::truncate(&error, limit, 0)),
    }
}
