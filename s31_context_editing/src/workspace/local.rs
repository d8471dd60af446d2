//! This machine's own disk and shell.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Arc;

use harness_llm::Cancel;

use crate::os::disk;
use crate::os::process::Exit;
use crate::plugin::scope::Scope;
use crate::workspace::script::Script;
use crate::workspace::seams::{FileSystem, Isolation, Shell};
use crate::workspace::search::grep::{self, Hit};
use crate::workspace::search::listing::{self, Found};
use crate::workspace::search::pattern::Pattern;

pub struct LocalFiles;
pub struct LocalShell;

impl FileSystem for LocalFiles {
    fn read(&self, path: &Path) -> io::Result<Option<Vec<u8>>> {
        disk::read(path)
    }

    fn write(&self, path: &Path, bytes: &[u8]) -> io::Result<()> {
        disk::write(path, bytes)
    }

    fn list(
        &self,
        folder: &Path,
        pattern: &Pattern,
        cancel: &Cancel,
    ) -> Result<Found<PathBuf>, String> {
        listing::list(folder, pattern, cancel)
    }

    fn search(&self, path: &Path, pattern: &str, cancel: &Cancel) -> Result<Found<Hit>, String> {
        grep::search(path, pattern, cancel)
    }

    fn is_dry(&self) -> bool {
        false
    }
}

impl Shell for LocalShell {
    fn run(&self, script: Script, sink: &mut dyn Write) -> Result<Exit, String> {
        script.run(Command::new("bash"), sink)
    }

    fn isolation(&self) -> Isolation {
        Isolation::Unconfined
    }
}

pub fn install_files(scope: &mut Scope) -> Result<(), String> {
    scope.provide::<dyn FileSystem>(Arc::new(LocalFiles))
}

pub fn install_shell(scope: &mut Scope) -> Result<(), String> {
    scope.provide::<dyn Shell>(Arc::new(LocalShell))
}
