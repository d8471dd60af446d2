//! What a tool gives back.

use std::io::{self, Write};
use std::mem;

use crate::scope::Scope;
use crate::text;
use crate::workspace::Seen;

pub const MAX_RESULT_BYTES: usize = 30_000;

/// Both arms go to the model: a tool's failure is news, not a crash.
pub type ToolResult = Result<Output, String>;

#[derive(Default)]
pub struct Output {
    pub text: String,
    /// How many bytes from the middle of `text` were never kept.
    pub dropped: u64,
    /// What the tool changed in a file. It is for the person, and the model is not sent it.
    pub diff: String,
    /// The file that the model now knows. It is for the log.
    pub seen: Option<Box<Seen>>,
}

impl From<String> for Output {
    fn from(text: String) -> Output {
        Output { text, ..Output::default() }
    }
}

/// Outside redaction: a secret that was cut in two could not be recognised.
pub fn install(scope: &mut Scope) -> Result<(), String> {
    scope.around_call(10, Box::new(|agent, _, next| bound(next(agent))))
}

/// Cuts a result down to what the model is sent.
fn bound(result: ToolResult) -> ToolResult {
    let mut output = result.map_err(|error| text::bound(&error, MAX_RESULT_BYTES, 0))?;
    output.text = text::bound(&output.text, MAX_RESULT_BYTES, mem::take(&mut output.dropped));
    output.diff = text::bound(&output.diff, MAX_RESULT_BYTES, 0);
    Ok(output)
}

/// Takes in any amount of output, and keeps only its start and its latest end.
#[derive(Default)]
pub struct Capture {
    kept: Vec<u8>,
    dropped: u64,
}

impl Capture {
    const EACH_END: usize = 64 * 1024;

    /// Decodes all the bytes at once, since a character may have come in two pieces.
    pub fn output(&self) -> Output {
        let mut output = Output::from(String::from_utf8_lossy(&self.kept).into_owned());
        output.dropped = self.dropped;
        output
    }
}

impl Write for Capture {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.kept.extend_from_slice(bytes);
        if let Some(excess) = self.kept.len().checked_sub(2 * Self::EACH_END) {
            self.kept.drain(Self::EACH_END..Self::EACH_END + excess);
            self.dropped += excess as u64;
        }
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
