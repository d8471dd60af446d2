//! `--dry-run`: changes to files stay in memory, and no command runs.

use std::io::Write;
use std::sync::Arc;

use crate::process::Exit;
use crate::scope::Scope;
use crate::seams::local::LocalFiles;
use crate::seams::memory::MemoryFiles;
use crate::seams::{FileSystem, Shell};
use crate::shell::Script;

const NOTICE: &str =
    "This is a dry run: your changes to files are not saved, and commands do not run.";

struct NoShell;

pub fn install_files(scope: &mut Scope) -> Result<(), String> {
    scope.provide::<dyn FileSystem>(Arc::new(MemoryFiles::over(Box::new(LocalFiles))))?;
    scope.section(40, "dry-run", Box::new(|_| Some(NOTICE.into())))
}

pub fn install_shell(scope: &mut Scope) -> Result<(), String> {
    scope.provide::<dyn Shell>(Arc::new(NoShell))
}

impl Shell for NoShell {
    fn run(&self, _: Script, _: &mut dyn Write) -> Result<Exit, String> {
        Err("Not run: this is a dry run. Go on without its output.".into())
    }
}
