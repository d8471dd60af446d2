//! Named pipes that let a test and a model's command wait for each other without sleeping.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::mpsc::{self, Receiver};
use std::{io, thread};

use crate::watched::DEADLINE;

fn make_fifo(path: &Path) {
    assert!(Command::new("mkfifo").arg(path).status().unwrap().success());
}

/// Shows when a command has started, and when it and all its children are gone: they inherit a
/// pipe, which ends only when the last of them does.
pub struct Tether {
    path: PathBuf,
    started: Receiver<()>,
    gone: Receiver<()>,
}

impl Tether {
    pub(crate) fn new(path: PathBuf) -> Tether {
        make_fifo(&path);
        let ((on_start, started), (on_end, gone)) = (mpsc::channel(), mpsc::channel());
        let fifo = path.clone();
        thread::spawn(move || {
            let mut pipe = File::open(fifo).ok()?;
            on_start.send(()).ok()?;
            io::copy(&mut pipe, &mut io::sink()).ok()?;
            on_end.send(()).ok()
        });
        Tether { path, started, gone }
    }

    /// `command`, holding the tether. To prove a kill, it must outlast the deadline: `sleep 300`.
    pub fn around(&self, command: &str) -> String {
        format!("exec 9>'{}'; {command}", self.path.display())
    }

    #[track_caller]
    pub fn wait_until_started(&self) {
        self.started.recv_timeout(DEADLINE).expect("the command never started");
    }

    #[track_caller]
    pub fn wait_until_gone(&self) {
        self.gone.recv_timeout(DEADLINE).expect("the command, or a child of it, still runs");
    }
}

/// Holds a command until the test lets it go on.
pub struct Latch {
    path: PathBuf,
}

impl Latch {
    pub(crate) fn new(path: PathBuf) -> Latch {
        make_fifo(&path);
        Latch { path }
    }

    /// A command that ends at `release`.
    pub fn command(&self) -> String {
        format!("read _ <'{}'", self.path.display())
    }

    /// Waits for the command to reach the latch, and lets it through.
    #[track_caller]
    pub fn release(&self) {
        let (path, (sender, written)) = (self.path.clone(), mpsc::channel());
        thread::spawn(move || sender.send(fs::write(path, "\n")));
        written.recv_timeout(DEADLINE).expect("no command came to the latch").unwrap();
    }
}
