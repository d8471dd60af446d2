//! The shell of a dry run.

use std::io::Write;

use crate::os::process::Exit;
use crate::workspace::script::Script;
use crate::workspace::seams::{Isolation, Shell};

pub struct NoShell;

impl Shell for NoShell {
    fn run(&self, _: Script, _: &mut dyn Write) -> Result<Exit, String> {
        Err("Not run: this is a dry run. Go on without its output.".into())
    }

    fn isolation(&self) -> Isolation {
        Isolation::DryRun
    }
}
