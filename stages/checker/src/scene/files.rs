//! The workspace: what a check puts there, and what it expects to find.

use std::fs::{self, File};
use std::io;
use std::os::unix::fs::symlink;
use std::path::PathBuf;
use std::process::Command;
use std::thread::{self, JoinHandle};

use super::{Scene, Verdict, expect, trouble};

impl Scene<'_> {
    /// The workspace's parent is temporary too, so `../name` is a safe place outside it.
    pub fn path(&self, name: &str) -> PathBuf {
        match name.strip_prefix("../") {
            Some(outside) => self.workspace.with_file_name(outside),
            None => self.workspace.join(name),
        }
    }

    pub fn write(&self, name: &str, text: &str) -> Verdict {
        let path = self.path(name);
        path.parent().map_or(Ok(()), fs::create_dir_all).map_err(trouble)?;
        fs::write(path, text).map_err(trouble)
    }

    /// Makes `name` a symbolic link to `target`, whatever it was before.
    pub fn link(&self, name: &str, target: &str) -> Verdict {
        let _ = fs::remove_file(self.path(name));
        symlink(self.path(target), self.path(name)).map_err(trouble)
    }

    /// Makes a named pipe. The thread ends when all the processes that opened it have ended.
    pub fn tether(&self, name: &str) -> Result<JoinHandle<io::Result<u64>>, String> {
        let path = self.path(name);
        let status = Command::new("mkfifo").arg(&path).status().map_err(trouble)?;
        expect(status.success(), "a temporary folder that can hold a named pipe; check TMPDIR")?;
        Ok(thread::spawn(move || io::copy(&mut File::open(path)?, &mut io::sink())))
    }

    pub fn expect_file(&self, name: &str, text: &str) -> Verdict {
        match fs::read_to_string(self.path(name)) {
            Ok(found) if found == text => Ok(()),
            Ok(found) => Err(format!("{name} to hold {text:?}, but it holds {found:?}")),
            Err(error) => Err(format!("{name} to hold {text:?}, but it cannot be read: {error}")),
        }
    }

    pub fn expect_no_file(&self, name: &str, why: &str) -> Verdict {
        expect(!self.path(name).exists(), &format!("no file {name}, since {why}"))
    }
}
