//! The learner's program as a process: its output is bounded, and nothing of it outlives a check.

use std::io::{self, PipeReader, PipeWriter, Read, Write};
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, ExitStatus};
use std::sync::mpsc::{self, Receiver, Sender};
use std::thread;
use std::time::Duration;

use rustix::process::{Pid, Signal, kill_process_group};

pub const FLOOD_MIB: usize = 16;
const TAIL_BYTES: usize = 1500;

pub struct Process {
    child: Child,
    input: Option<PipeWriter>,
    /// Standard output and standard error, together, in the pieces in which they come.
    output: Receiver<Vec<u8>>,
    printed: Vec<u8>,
    is_stopped: bool,
}

impl Process {
    pub fn start(mut command: Command) -> io::Result<Process> {
        adopt_orphans()?;
        let (stdin, input) = io::pipe()?;
        let (printed, stdout) = io::pipe()?;
        command.stdin(stdin).stderr(stdout.try_clone()?).stdout(stdout).process_group(0);
        let child = command.spawn()?;
        let (sender, output) = mpsc::channel();
        thread::spawn(move || {
            forward(&printed, sender);
            // If the pipe closed now, a flood could be mistaken for a crash.
            io::copy(&mut &printed, &mut io::sink())
        });
        Ok(Process { child, input: Some(input), output, printed: Vec::new(), is_stopped: false })
    }

    /// All that is typed must fit in a pipe.
    pub fn type_line(&mut self, line: &str) {
        if let Some(input) = &mut self.input {
            // A program that has gone is noticed by the next wait.
            let _ = input.write_all(format!("{line}\n").as_bytes());
        }
    }

    pub fn end_input(&mut self) {
        self.input = None;
    }

    pub fn status(&mut self) -> Option<ExitStatus> {
        self.child.try_wait().ok().flatten()
    }

    pub fn printed(&mut self) -> &[u8] {
        for piece in self.output.try_iter() {
            self.printed.extend(piece);
        }
        &self.printed
    }

    pub fn floods(&mut self) -> bool {
        self.printed().len() >= FLOOD_MIB << 20
    }

    /// Stops the program, and returns the end of what it printed.
    pub fn last_words(&mut self) -> String {
        self.stop();
        while let Ok(piece) = self.output.recv_timeout(Duration::from_secs(5)) {
            self.printed.extend(piece);
        }
        let tail = &self.printed[self.printed.len().saturating_sub(TAIL_BYTES)..];
        String::from_utf8_lossy(tail).into()
    }

    pub fn stop(&mut self) {
        if self.is_stopped {
            return;
        }
        self.is_stopped = true;
        // The program dies first, so that it cannot see its command die and act on that.
        let _ = self.child.kill();
        let _ = kill_process_group(Pid::from_child(&self.child), Signal::KILL);
        let _ = self.child.wait();
        kill_orphans();
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.stop();
    }
}

/// Goes on until the output ends, or has become a flood.
fn forward(printed: &PipeReader, sender: Sender<Vec<u8>>) {
    let mut printed = printed.take((FLOOD_MIB as u64) << 20);
    let mut buffer = [0; 1 << 16];
    while let Ok(length @ 1..) = printed.read(&mut buffer) {
        let _ = sender.send(buffer[..length].to_vec());
    }
}

/// A process that leaves the program's group becomes our child when its parent dies.
#[cfg(target_os = "linux")]
fn adopt_orphans() -> io::Result<()> {
    Ok(rustix::process::set_child_subreaper(Some(rustix::process::getpid()))?)
}

#[cfg(target_os = "linux")]
fn kill_orphans() {
    use rustix::process::{WaitOptions, kill_process, waitpid};

    // Each one that dies hands its own children to us.
    while let Some(orphan) = first_child() {
        if kill_process(orphan, Signal::KILL).is_err() {
            return;
        }
        let _ = waitpid(Some(orphan), WaitOptions::empty());
    }
}

#[cfg(target_os = "linux")]
fn first_child() -> Option<Pid> {
    let parent_line = format!("\nPPid:\t{}\n", std::process::id());
    std::fs::read_dir("/proc").ok()?.flatten().find_map(|entry| {
        let pid = Pid::from_raw(entry.file_name().to_str()?.parse().ok()?)?;
        let status = std::fs::read(entry.path().join("status")).ok()?;
        String::from_utf8_lossy(&status).contains(&parent_line).then_some(pid)
    })
}

#[cfg(not(target_os = "linux"))]
fn adopt_orphans() -> io::Result<()> {
    Ok(())
}

#[cfg(not(target_os = "linux"))]
fn kill_orphans() {}
