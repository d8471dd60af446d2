//! The learner's program as a process: its output is bounded, and nothing of it outlives a check.

use std::io::{self, PipeReader, Read, Write};
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, ExitStatus};
use std::sync::mpsc::{self, Receiver};
use std::thread;
use std::time::Duration;

use rustix::process::{Pid, Signal, kill_process_group};

pub const FLOOD_MIB: u64 = 16;
const TAIL_BYTES: usize = 1500;

pub struct Process {
    child: Child,
    /// Comes once: when the output ends, or when it has become a flood.
    output: Receiver<Output>,
    ended_output: Option<Output>,
    is_stopped: bool,
}

struct Output {
    tail: String,
    is_flood: bool,
}

impl Process {
    /// `input` must fit in a pipe. After it, the program reads the end of its input.
    pub fn start(mut command: Command, input: &str) -> io::Result<Process> {
        adopt_orphans()?;
        let (stdin, mut typing) = io::pipe()?;
        typing.write_all(input.as_bytes())?;
        let (printed, stdout) = io::pipe()?;
        command.stdin(stdin).stderr(stdout.try_clone()?).stdout(stdout).process_group(0);
        let child = command.spawn()?;
        let (sender, output) = mpsc::channel();
        thread::spawn(move || {
            let _ = sender.send(collect(&printed));
            // If the pipe closed now, a flood could be mistaken for a crash.
            io::copy(&mut &printed, &mut io::sink())
        });
        Ok(Process { child, output, ended_output: None, is_stopped: false })
    }

    pub fn status(&mut self) -> Option<ExitStatus> {
        self.child.try_wait().ok().flatten()
    }

    pub fn floods(&mut self) -> bool {
        if let Ok(output) = self.output.try_recv() {
            self.ended_output = Some(output);
        }
        self.ended_output.as_ref().is_some_and(|output| output.is_flood)
    }

    /// Stops the program, and returns the end of what it printed.
    pub fn last_words(&mut self) -> String {
        self.stop();
        let output = self.ended_output.take();
        let output = output.or_else(|| self.output.recv_timeout(Duration::from_secs(5)).ok());
        output.map(|output| output.tail).unwrap_or_default()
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

fn collect(printed: &PipeReader) -> Output {
    let mut printed = printed.take(FLOOD_MIB << 20);
    let mut bytes = Vec::new();
    let _ = printed.read_to_end(&mut bytes);
    let tail = &bytes[bytes.len().saturating_sub(TAIL_BYTES)..];
    Output { tail: String::from_utf8_lossy(tail).into(), is_flood: printed.limit() == 0 }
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
