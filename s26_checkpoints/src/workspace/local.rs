//! This machine's own disk and shell.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::Command;

use harness_llm::Cancel;

use crate::plumbing::disk;
use crate::plumbing::git_files::{self, Found};
use crate::plumbing::git_grep::{self, Hit};
use crate::plumbing::pattern::Pattern;
use crate::plumbing::process::Exit;
use crate::plumbing::script::Script;
use crate::workspace::seams::{FileSystem, Reach, Shell};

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
        git_files::list(folder, pattern, cancel)
    }

    fn search(&self, path: &Path, pattern: &str, cancel: &Cancel) -> Result<Found<Hit>, String> {
        git_grep::search(path, pattern, cancel)
    }

    fn is_dry(&self) -> bool {
        false
    }
}

impl Shell for LocalShell {
    fn run(&self, script: Script, sink: &mut dyn Write) -> Result<Exit, String> {
        script.run(Command::new("bash"), sink)
    }

    fn reach(&self) -> Reach {
        Reach::Machine
    }
}
