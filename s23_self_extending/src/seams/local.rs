//! This machine's own disk and shell.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Arc;

use harness_llm::Cancel;

use crate::disk;
use crate::git_grep::{self, Found};
use crate::process::Exit;
use crate::scope::Scope;
use crate::seams::{FileSystem, Shell};
use crate::shell::{self, Script};

pub struct LocalFiles;
struct LocalShell;

pub fn install_files(scope: &mut Scope) -> Result<(), String> {
    scope.provide::<dyn FileSystem>(Arc::new(LocalFiles))
}

pub fn install_shell(scope: &mut Scope) -> Result<(), String> {
    scope.provide::<dyn Shell>(Arc::new(LocalShell))
}

impl FileSystem for LocalFiles {
    fn read(&self, path: &Path) -> io::Result<Option<Vec<u8>>> {
        disk::read(path)
    }

    fn write(&self, path: &Path, bytes: &[u8]) -> io::Result<()> {
        disk::write(path, bytes)
    }

    fn list(&self, folder: &Path, pattern: &str, cancel: &Cancel) -> Result<Vec<PathBuf>, String> {
        git_grep::list(folder, pattern, cancel)
    }

    fn search(&self, path: &Path, pattern: &str, cancel: &Cancel) -> Result<Found, String> {
        git_grep::search(path, pattern, cancel)
    }
}

impl Shell for LocalShell {
    fn run(&self, script: Script, sink: &mut dyn Write) -> Result<Exit, String> {
        shell::run(Command::new("bash"), script, sink)
    }
}
