//! The two places where tools meet the world. A seam has a definition, which is
//! here; implementations, which plugins provide; and a consumer, which is `Workspace`.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use harness_llm::Cancel;

use crate::os::process::Exit;
use crate::plugin::service::Service;
use crate::workspace::script::Script;
use crate::workspace::search::grep::Hit;
use crate::workspace::search::listing::Found;
use crate::workspace::search::pattern::Pattern;

/// Paths are absolute, and `Workspace` has already checked them.
pub trait FileSystem: Send + Sync {
    /// Gives `None` if there is no such file.
    fn read(&self, path: &Path) -> io::Result<Option<Vec<u8>>>;
    /// Makes the folders too. If it fails, the old file is whole.
    fn write(&self, path: &Path, bytes: &[u8]) -> io::Result<()>;
    /// The files and folders that match `pattern`, relative to `folder`.
    fn list(
        &self,
        folder: &Path,
        pattern: &Pattern,
        cancel: &Cancel,
    ) -> Result<Found<PathBuf>, String>;
    /// The lines that match `pattern`, in a file or under a folder.
    fn search(&self, path: &Path, pattern: &str, cancel: &Cancel) -> Result<Found<Hit>, String>;
    /// Whether what is written never reaches the disk.
    fn is_dry(&self) -> bool;
}

pub trait Shell: Send + Sync {
    /// An error means that the script did not run.
    fn run(&self, script: Script, sink: &mut dyn Write) -> Result<Exit, String>;
    fn isolation(&self) -> Isolation;
}

/// How a shell's commands are kept from the machine. The policy asks the shell, and not the flags.
#[derive(Clone, Copy, PartialEq)]
pub enum Isolation {
    Unconfined,
    Sandbox,
    /// Nothing runs at all.
    DryRun,
}

impl Service for dyn FileSystem {
    const NAME: &'static str = "files";
}

impl Service for dyn Shell {
    const NAME: &'static str = "shell";
}
